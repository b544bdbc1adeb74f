package dev.baton.engine.source;

import dev.baton.engine.Llama;
import dev.baton.engine.binding.GgufWriter;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Models of seeded random weights, the same bytes on every machine. They have a ChatML template, a token for every
 * byte and a trained context of 8,192. Their greedy output is printable ASCII, depends on the context, and never ends
 * by itself; token 0 is BOS, 1 is {@code <|im_start|>} and 2 is {@code <|im_end|>}, which ends generation, and
 * an embedding model's input.
 */
public enum SyntheticModel {
    /** {@code synthetic:tiny}: a Llama of 2 layers and 512 tokens. */
    TINY(new Shape("llama", 2, 128, 256, 4, 2, 512, false)),
    /** {@code synthetic:135m}: the shape and so the speed of SmolLM2-135M in Q8_0. */
    SMOL_135M(new Shape("llama", 30, 576, 1536, 9, 3, 49_152, true)),
    /** A Llama of one layer, with as many tokens as recent models have. */
    LARGE_VOCABULARY(new Shape("llama", 1, 64, 128, 2, 1, 150_000, true)),
    /** A Gemma 3 with five layers that see {@link #WINDOW} tokens and one that sees all. */
    SLIDING_WINDOW(new Shape("gemma3", 6, 64, 128, 2, 1, 512, false)),
    /** A Mamba. */
    RECURRENT(new Shape("mamba", 2, 64, 0, 0, 0, 512, false)),
    /** An LFM2, whose layers alternate between convolution and attention. */
    HYBRID(new Shape("lfm2", 4, 64, 128, 2, 1, 512, false)),
    /** A Qwen3.5, with three gated delta layers to each of attention. */
    GATED_DELTA(new Shape("qwen35", 4, 128, 256, 2, 1, 512, false)),
    /** A BERT that embeds by the mean of its outputs. */
    ENCODER(new Shape("bert", 2, 64, 128, 2, 2, 512, false)),
    /** A Qwen3 that embeds by the output of its last token. */
    POOLED_DECODER(new Shape("qwen3", 2, 64, 128, 2, 1, 512, false));

    public static final long DEFAULT_SEED = 1;
    public static final int WINDOW = 32;

    record Shape(
            String architecture,
            int layers,
            int width,
            int feedForward,
            int heads,
            int kvHeads,
            int vocabulary,
            boolean quantized) {}

    @SuppressWarnings("ImmutableEnumChecker") // A record of strings and numbers.
    private final Shape shape;

    SyntheticModel(Shape shape) {
        this.shape = shape;
    }

    /** Writes the GGUF with llama.cpp, which it loads if need be, and returns {@code file}. */
    public Path write(Path file, long seed) throws IOException {
        Llama.load();
        try (var gguf = new GgufWriter()) {
            new RandomWeights(gguf, shape, seed).describe();
            SyntheticVocabulary.of(shape.vocabulary()).writeTo(gguf);
            gguf.write(file);
        }
        return file;
    }
}
