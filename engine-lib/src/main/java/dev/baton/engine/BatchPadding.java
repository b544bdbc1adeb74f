package dev.baton.engine;

/**
 * Fills a short batch up to the size at which llama.cpp's CPU flash attention works in tiles.
 *
 * <p>Below that size it converts every cached value again for each token, which without F16C is over ten times slower.
 * The next turn of a conversation is just such a batch: a few dozen tokens after thousands.
 */
final class BatchPadding {
    static final int TILE_TOKENS = 64;

    /** A tile costs about as much as this many untiled passes over the cells in use. */
    private static final int PASSES_PER_TILE = 8;

    /** With fewer cells, what the weights cost for the filler tokens outweighs the saving. */
    private static final int LEAST_CELLS = 1024;

    private BatchPadding() {}

    static boolean suits(BuildInfo build, ContextOptions options) {
        return build.kernels().contains("SSE3")
                && !build.kernels().contains("F16C")
                && build.devices().stream().allMatch(name -> name.startsWith("CPU") || name.startsWith("BLAS"))
                && options.flashAttention()
                && options.kvType() == KvType.F16;
    }

    static boolean pays(Batch batch, int cellsInUse) {
        long cellsRead = 0;
        for (int row = 0; row < batch.size(); row++) {
            cellsRead += batch.position(row);
        }
        return batch.size() < TILE_TOKENS && cellsRead >= (long) PASSES_PER_TILE * Math.max(cellsInUse, LEAST_CELLS);
    }

    /** The same rows, then filler in a sequence of its own, which no other attends to. */
    static Batch pad(Batch batch, int fillerSequence) {
        var padded = new Batch(TILE_TOKENS);
        for (int row = 0; row < batch.size(); row++) {
            padded.add(batch.token(row), batch.position(row), batch.sequence(row), batch.wantsLogits(row));
        }
        for (int position = 0; padded.room() > 0; position++) {
            padded.add(batch.token(0), position, fillerSequence, false);
        }
        return padded;
    }
}
