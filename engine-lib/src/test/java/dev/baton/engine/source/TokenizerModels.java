package dev.baton.engine.source;

import static dev.baton.engine.Fixtures.llama;

import dev.baton.engine.binding.GgufWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Models with the other kinds of tokenizer. */
public final class TokenizerModels {
    private TokenizerModels() {}

    /** Splits words with std::regex, which recurses, where the synthetic models have a splitter written by hand. */
    public static Path regexSplitting(Path file) throws IOException {
        llama();
        try (var gguf = new GgufWriter()) {
            describe(gguf, 512);
            SyntheticVocabulary.of(512).writeTo(gguf);
            gguf.put("tokenizer.ggml.pre", "tekken");
            gguf.write(file);
        }
        return file;
    }

    /** As Llama 2's and Mistral's do, its tokenizer puts a space before each stretch of text. */
    public static Path sentencePiece(Path file) throws IOException {
        llama();
        var tokens = new ArrayList<>(List.of("<unk>", "<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"));
        IntStream.range(0, 256).mapToObj("<0x%02X>"::formatted).forEach(tokens::add);
        tokens.addAll(List.of("\u2581", "a", "t", "\u2581a", "\u2581t", "ta"));
        int[] types = IntStream.range(0, tokens.size())
                .map(id -> id == 0 ? 2 : id < 3 ? 3 : id < 5 ? 4 : id < 261 ? 6 : 1)
                .toArray();
        try (var gguf = new GgufWriter()) {
            describe(gguf, tokens.size());
            gguf.put("tokenizer.ggml.model", "llama");
            gguf.put("tokenizer.ggml.tokens", tokens);
            gguf.put("tokenizer.ggml.token_type", types);
            gguf.write(file);
        }
        return file;
    }

    private static void describe(GgufWriter gguf, int tokens) {
        new RandomWeights(gguf, new SyntheticModel.Shape("llama", 1, 32, 32, 1, 1, tokens, false), 1).describe();
    }
}
