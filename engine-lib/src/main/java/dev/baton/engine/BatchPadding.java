package dev.baton.engine;

/**
 * Fills a batch up to a size at which a llama.cpp with only SSE3 kernels takes a much faster path.
 *
 * @param tiles below {@link #TILE_TOKENS}, flash attention converts every cached value again for each token, which
 *     without F16C is over ten times slower. The next turn of a conversation is just such a batch.
 * @param blas below {@link #BLAS_TOKENS}, the weights go through the SSE3 kernels, where 31 tokens take over three
 *     times as long as 32
 */
record BatchPadding(boolean tiles, boolean blas) {
    static final BatchPadding NONE = new BatchPadding(false, false);

    private static final int TILE_TOKENS = 64;
    private static final int BLAS_TOKENS = 32;

    /** A tile costs about as much as this many untiled passes over the cells in use. */
    private static final int PASSES_PER_TILE = 8;

    /** With fewer cells, what the weights cost for the filler tokens outweighs the saving. */
    private static final int LEAST_CELLS = 1024;

    /** BLAS breaks even at about eleven tokens. */
    private static final int LEAST_BLAS_TOKENS = 16;

    static BatchPadding of(BuildInfo build, ContextOptions options) {
        boolean slow = build.kernels().contains("SSE3")
                && !build.kernels().contains("F16C")
                && build.devices().stream().allMatch(name -> name.startsWith("CPU") || name.startsWith("BLAS"));
        return new BatchPadding(
                slow && options.flashAttention() && options.kvType() == KvType.F16,
                slow && build.devices().stream().anyMatch(name -> name.startsWith("BLAS")));
    }

    /** The size at which this batch is quickest, if that fits in {@code room}; otherwise its own. */
    int bestSize(Batch batch, int cellsInUse, int room) {
        long cellsRead = 0;
        for (int row = 0; tiles && row < batch.size(); row++) {
            cellsRead += batch.position(row);
        }
        if (room >= TILE_TOKENS && cellsRead >= (long) PASSES_PER_TILE * Math.max(cellsInUse, LEAST_CELLS)) {
            return Math.max(batch.size(), TILE_TOKENS);
        }
        return blas && room >= BLAS_TOKENS && batch.size() >= LEAST_BLAS_TOKENS
                ? Math.max(batch.size(), BLAS_TOKENS)
                : batch.size();
    }

    /** The same rows, then filler in a sequence of its own, which no other attends to. */
    static Batch pad(Batch batch, int size, int fillerSequence) {
        var padded = new Batch(size);
        for (int row = 0; row < batch.size(); row++) {
            padded.add(batch.token(row), batch.position(row), batch.sequence(row), batch.wantsLogits(row));
        }
        for (int position = 0; padded.room() > 0; position++) {
            padded.add(batch.token(0), position, fillerSequence, false);
        }
        return padded;
    }
}
