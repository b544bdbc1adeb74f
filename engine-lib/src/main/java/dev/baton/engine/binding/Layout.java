package dev.baton.engine.binding;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** Byte offsets in {@code llama_context_params} and {@code llama_model_params}, which differ between builds. */
enum Layout {
    B9222("b9222", 20, 44, 96, 120, 32, 64, 0x100),
    V0_9_0("v0.9.0", 28, 52, 104, 136, 40, 72, 0x10000);

    static final int N_CTX = 0;
    static final int N_BATCH = 4;
    static final int N_UBATCH = 8;
    static final int N_SEQ_MAX = 12;
    static final int N_GPU_LAYERS = 16;

    final String version;
    final int threads;
    final int batchThreads;
    final int flashAttention;
    final int typeK;
    final int typeV;
    final int swaFull;
    final int kvUnified;
    final int tensorSplit;
    private final int contextFlags;
    private final int modelFlags;
    private final int defaultModelFlags;

    Layout(
            String version,
            int threads,
            int flashAttention,
            int typeK,
            int contextFlags,
            int tensorSplit,
            int modelFlags,
            int defaultModelFlags) {
        this.version = version;
        this.threads = threads;
        this.batchThreads = threads + 4;
        this.flashAttention = flashAttention;
        this.typeK = typeK;
        this.typeV = typeK + 4;
        this.contextFlags = contextFlags;
        this.swaFull = contextFlags + 4;
        this.kvUnified = contextFlags + 5;
        this.tensorSplit = tensorSplit;
        this.modelFlags = modelFlags;
        this.defaultModelFlags = defaultModelFlags;
    }

    /** The layout under which every field that Baton sets holds its known default. */
    static Optional<Layout> recognise(ByteBuffer context, ByteBuffer model) {
        return Arrays.stream(values())
                .filter(layout -> layout.fitsContext(context) && layout.fitsModel(model))
                .findFirst();
    }

    private boolean fitsContext(ByteBuffer defaults) {
        return holds(defaults, N_CTX, 512, 2048, 512, 1, 0)
                && holds(defaults, threads, 4, 4, 0, -1, -1, -1)
                && holds(defaults, flashAttention, -1, 0)
                && holds(defaults, typeK - 4, 0, 1, 1)
                && holds(defaults, contextFlags, 0x01010100)
                && defaults.get(swaFull) == 1
                && defaults.get(kvUnified) == 0;
    }

    private boolean fitsModel(ByteBuffer defaults) {
        return holds(defaults, N_GPU_LAYERS, -1, 1)
                && holds(defaults, tensorSplit - 8, 0)
                && defaults.getLong(tensorSplit) == 0
                && holds(defaults, modelFlags, defaultModelFlags);
    }

    private static boolean holds(ByteBuffer struct, int offset, int... words) {
        for (int i = 0; i < words.length; i++) {
            if (struct.getInt(offset + 4 * i) != words[i]) {
                return false;
            }
        }
        return true;
    }
}
