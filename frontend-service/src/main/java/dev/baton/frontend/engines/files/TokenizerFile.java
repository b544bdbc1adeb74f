package dev.baton.frontend.engines.files;

import static dev.baton.frontend.engines.files.ModelFile.TOKENIZER;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads tokenizer.json as a stream. The merges, which are most of it, are skipped: the engine does the tokenizing. */
final class TokenizerFile {
    /** The model's own tokens by id, as the file writes them; null for an id that it leaves out. */
    final List<@Nullable String> pieces = new ArrayList<>();

    final List<AddedToken> added = new ArrayList<>();

    private final ModelFolder folder;
    private final ObjectNode sections = JsonNodeFactory.instance.objectNode();
    private boolean byteFallback;

    private TokenizerFile(ModelFolder folder) {
        this.folder = folder;
    }

    static TokenizerFile read(ModelFolder folder) {
        folder.requireTokenizer();
        return folder.stream(TOKENIZER, new TokenizerFile(folder)::readSections);
    }

    private TokenizerFile readSections(JsonParser parser) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken value = parser.nextToken();
            if (name.equals("model") && value == JsonToken.START_OBJECT) {
                readModel(parser);
            } else if (name.matches("added_tokens|normalizer|pre_tokenizer|post_processor|decoder")) {
                sections.set(name, parser.<JsonNode>readValueAsTree());
            } else {
                parser.skipChildren();
            }
        }
        if (pieces.isEmpty()) {
            throw folder.damaged(TOKENIZER, "has no vocabulary");
        }
        for (JsonNode entry : sections.path("added_tokens")) {
            added.add(AddedToken.read(entry.path("id").asInt(-1), entry, folder, TOKENIZER));
        }
        return this;
    }

    private void readModel(JsonParser parser) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken value = parser.nextToken();
            if (name.equals("vocab") && value == JsonToken.START_OBJECT) {
                readIdsByName(parser);
            } else if (name.equals("vocab") && value == JsonToken.START_ARRAY) {
                readScoredNames(parser);
            } else {
                byteFallback |= name.equals("byte_fallback") && value == JsonToken.VALUE_TRUE;
                parser.skipChildren();
            }
        }
    }

    /** BPE's form. */
    private void readIdsByName(JsonParser parser) {
        for (String piece = parser.nextName(); piece != null; piece = parser.nextName()) {
            put(parser.nextIntValue(-1), piece);
        }
    }

    /** Unigram's form: pairs of name and score, in the order of the ids. */
    private void readScoredNames(JsonParser parser) {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            put(pieces.size(), parser.<JsonNode>readValueAsTree().path(0).asString(""));
        }
    }

    private void put(int id, String piece) {
        if (id < 0 || id > AddedToken.MAX_ID) {
            throw folder.damaged(TOKENIZER, "has a token without an id from 0 to " + AddedToken.MAX_ID);
        }
        while (pieces.size() <= id) {
            pieces.add(null);
        }
        pieces.set(id, piece);
    }

    Spelling spelling() {
        List<JsonNode> decoder = steps("decoder").toList();
        return Spelling.of(decoder, byteFallback)
                .orElseThrow(() -> folder.failure(
                        TOKENIZER,
                        "is of a kind that Baton cannot read: its decoder is %s%s"
                                .formatted(
                                        decoder.isEmpty()
                                                ? "missing"
                                                : decoder.stream()
                                                        .map(TokenizerFile::type)
                                                        .toList(),
                                        byteFallback ? "" : ", without byte fallback"),
                        "Choose a model whose tokenizer is byte-level BPE, or SentencePiece with byte fallback."));
    }

    LeadingSpace leadingSpace() {
        return Stream.concat(steps("normalizer"), steps("pre_tokenizer"))
                .map(LeadingSpace::addedBy)
                .filter(space -> space != LeadingSpace.NEVER)
                .findFirst()
                .orElse(LeadingSpace.NEVER);
    }

    /** The name of the one token that the tokenizer would put before a text. */
    Optional<String> opener() {
        return steps("post_processor")
                .map(step -> step.path("single"))
                .filter(frame ->
                        frame.path(0).has("SpecialToken") && frame.path(1).has("Sequence"))
                .map(frame -> frame.at("/0/SpecialToken/id").asString(""))
                .findFirst();
    }

    private Stream<JsonNode> steps(String section) {
        return flatten(sections.path(section));
    }

    /** Each section has its own name for the one list in a {@code Sequence}. */
    private static Stream<JsonNode> flatten(JsonNode step) {
        if (type(step).equals("Sequence")) {
            return step.valueStream().flatMap(JsonNode::valueStream).flatMap(TokenizerFile::flatten);
        }
        return step.isObject() ? Stream.of(step) : Stream.empty();
    }

    private static String type(JsonNode step) {
        return step.path("type").asString("");
    }
}
