package dev.baton.engine.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a byte-level BPE tokenizer as transformers saves it. Anything that llama.cpp would run differently is refused. */
final class ImportedVocabulary {
    static final String TEMPLATE_FILE = "chat_template.jinja";

    private ImportedVocabulary() {}

    static GgufVocabulary read(Path folder, JsonNode config, int size) throws IOException {
        JsonNode tokenizer = JsonMapper.shared().readTree(folder.resolve("tokenizer.json"));
        JsonNode settings = JsonMapper.shared().readTree(folder.resolve("tokenizer_config.json"));
        JsonNode model = tokenizer.path("model");
        if (!model.path("type").asString("").equals("BPE")
                || model.path("ignore_merges").asBoolean(false)
                || tokenizer.hasNonNull("normalizer")) {
            throw new IOException("its tokenizer is not plain byte-level BPE");
        }
        String[] tokens = new String[size];
        int[] types = new int[size];
        Arrays.setAll(tokens, id -> "[PAD" + id + "]");
        Arrays.fill(types, GgufVocabulary.UNUSED);
        for (Map.Entry<String, JsonNode> entry : model.path("vocab").properties()) {
            int id = id(entry.getValue(), size);
            tokens[id] = entry.getKey();
            types[id] = GgufVocabulary.NORMAL;
        }
        for (JsonNode added : tokenizer.path("added_tokens")) {
            int id = id(added.path("id"), size);
            tokens[id] = added.path("content").asString("");
            types[id] = added.path("special").asBoolean(false) ? GgufVocabulary.CONTROL : GgufVocabulary.USER_DEFINED;
        }
        if (Arrays.stream(tokens).distinct().count() < size) {
            throw new IOException("its vocabulary has a token twice");
        }
        var merges = new ArrayList<String>();
        for (JsonNode merge : model.path("merges")) {
            merges.add(
                    merge.isArray()
                            ? merge.path(0).asString("") + " " + merge.path(1).asString("")
                            : merge.asString(""));
        }
        Path templateFile = folder.resolve(TEMPLATE_FILE);
        String template = Files.exists(templateFile)
                ? Files.readString(templateFile)
                : settings.path("chat_template").asString("");
        List<String> names = List.of(tokens);
        return new GgufVocabulary(
                splitter(tokenizer.path("pre_tokenizer")),
                names,
                types,
                merges,
                special("bos_token", names, settings, config),
                special("eos_token", names, settings, config),
                settings.path("add_bos_token").asBoolean(false)
                        || tokenizer.at("/post_processor/single/0").has("SpecialToken"),
                template.isEmpty() ? null : template);
    }

    private static String splitter(JsonNode splitter) throws IOException {
        JsonNode steps = splitter.path("pretokenizers");
        if (isByteLevel(splitter)) {
            return "gpt-2";
        }
        if (steps.size() == 2
                && steps.path(0).path("individual_digits").asBoolean(false)
                && isByteLevel(steps.path(1))) {
            return "smollm";
        }
        throw new IOException("its pre-tokenizer is neither SmolLM's nor GPT-2's");
    }

    private static boolean isByteLevel(JsonNode step) {
        return step.path("type").asString("").equals("ByteLevel")
                && step.path("use_regex").asBoolean(true)
                && !step.path("add_prefix_space").asBoolean(false);
    }

    private static int special(String role, List<String> tokens, JsonNode settings, JsonNode config)
            throws IOException {
        JsonNode named = settings.path(role);
        int id = tokens.indexOf((named.isObject() ? named.path("content") : named).asString(""));
        return id >= 0 ? id : id(config.path(role + "_id"), tokens.size());
    }

    private static int id(JsonNode value, int size) throws IOException {
        if (!value.isInt() || value.intValue() < 0 || value.intValue() >= size) {
            throw new IOException("a token's id is missing or outside the vocabulary");
        }
        return value.intValue();
    }
}
