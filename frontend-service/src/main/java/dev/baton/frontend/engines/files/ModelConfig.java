package dev.baton.frontend.engines.files;

import static dev.baton.frontend.engines.files.ModelFile.TOKENIZER_CONFIG;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What the files beside tokenizer.json say, in each of the forms that versions of transformers have written. */
final class ModelConfig {
    private final ModelFolder folder;
    private final JsonNode tokenizer;
    private final JsonNode specialTokens;
    private final JsonNode generation;
    private final JsonNode config;

    ModelConfig(ModelFolder folder) {
        this.folder = folder;
        tokenizer = folder.json(TOKENIZER_CONFIG);
        specialTokens = folder.json(ModelFile.SPECIAL_TOKENS);
        generation = folder.json(ModelFile.GENERATION_CONFIG);
        config = folder.json(ModelFile.CONFIG);
    }

    @Nullable
    String chatTemplate() {
        return folder.text(ModelFile.TEMPLATE)
                .filter(template -> !template.isBlank())
                .or(() -> templateIn(tokenizer))
                .or(() -> templateIn(folder.json(ModelFile.TEMPLATE_JSON)))
                .orElse(null);
    }

    /** Of a list of named templates, the default or only one. */
    private static Optional<String> templateIn(JsonNode file) {
        JsonNode value = file.path("chat_template");
        Stream<JsonNode> candidates = !value.isArray()
                ? Stream.of(value)
                : value.valueStream()
                        .filter(named -> value.size() == 1
                                || named.path("name").asString("").equals("default"))
                        .map(named -> named.path("template"));
        return candidates
                .filter(JsonNode::isString)
                .map(JsonNode::asString)
                .filter(template -> !template.isBlank())
                .findFirst();
    }

    List<AddedToken> addedTokens() {
        var added = new ArrayList<AddedToken>();
        tokenizer.path("added_tokens_decoder").forEachEntry((id, entry) -> {
            int number = id.matches("\\d{1,9}") ? Integer.parseInt(id) : -1;
            added.add(AddedToken.read(number, entry, folder, TOKENIZER_CONFIG));
        });
        return added;
    }

    /**
     * The name of the token in a role such as {@code bos_token}. It is the empty string if the files say that there is
     * no such token, and absent if they do not say.
     */
    Optional<String> tokenName(String role) {
        List<String> said = Stream.of(tokenizer, specialTokens)
                .filter(file -> file.has(role))
                .map(file -> name(file.path(role)))
                .toList();
        return said.stream()
                .filter(name -> !name.isEmpty())
                .findFirst()
                .or(() -> said.stream().findFirst());
    }

    /** The names that transformers makes control tokens of, whether or not a file lists them as added. */
    Stream<String> specialNames() {
        Stream<String> roles =
                Stream.of("bos_token", "eos_token", "unk_token", "pad_token").flatMap(role -> tokenName(role).stream());
        Stream<String> others = Stream.of(tokenizer, specialTokens)
                .flatMap(file -> Stream.of(file.path("additional_special_tokens"), file.path("extra_special_tokens")))
                .flatMap(JsonNode::valueStream)
                .map(ModelConfig::name);
        return Stream.concat(roles, others);
    }

    private static String name(JsonNode token) {
        JsonNode name = token.isObject() ? token.path("content") : token;
        return name.isString() ? name.asString() : "";
    }

    /** The ids that the model's configurations give for a role. Each gives a number or a list. */
    IntStream tokenIds(String role) {
        return Stream.of(generation, config, config.path("text_config"))
                .map(file -> file.path(role + "_id"))
                .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
                .filter(JsonNode::isInt)
                .mapToInt(JsonNode::intValue);
    }

    Optional<Boolean> addsBos() {
        return Optional.of(tokenizer.path("add_bos_token"))
                .filter(JsonNode::isBoolean)
                .map(JsonNode::booleanValue);
    }

    /** The rows of the model's embedding table, which is often padded past the tokenizer's last id. */
    OptionalInt vocabularySize() {
        return Stream.of(config.path("text_config"), config)
                .map(section -> section.path("vocab_size"))
                .filter(size -> size.isInt() && size.intValue() > 0)
                .mapToInt(JsonNode::intValue)
                .findFirst();
    }
}
