package dev.baton.engine.context;

import dev.baton.engine.binding.NativeContext;
import dev.baton.engine.binding.NativeLog;
import dev.baton.engine.binding.NativeModel;
import dev.baton.engine.error.EngineException;
import dev.baton.engine.grammar.Grammars;
import dev.baton.engine.sampling.LogitRows;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.sampling.TokenSampler;
import dev.baton.engine.tokenize.Vocabulary;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks every argument, and keeps each sequence's length, because llama.cpp aborts on some mistakes and computes
 * wrong logits after others.
 *
 * <p>Two kinds of sequence are hidden. Blocks pass through the scratch sequence, since llama.cpp saves and loads only
 * whole sequences. And with a sliding window each sequence has a twin that shares its cells: llama.cpp overwrites a
 * cell that has left the window unless two sequences hold it, and a block exported after that would have holes.
 */
final class LlamaContext implements Context {
    private final NativeContext context;
    private final int window;
    private final Vocabulary vocabulary;
    private final Grammars grammars;
    private final boolean wholeState;
    private final boolean twins;
    private final BatchPadding padding;
    private final int scratch;
    private final int capacity;
    private final int maxBatch;
    private final int maxThreads;
    private final StateSizes sizes;
    private final int[] lengths;
    private final int[] lengthsAfterBatch;
    private final LogitRows logits;
    private final @Nullable Regrouper regrouper;
    private Cuts cuts;
    private int threads;
    private int used;
    private boolean closed;

    LlamaContext(ContextMaker maker, ContextOptions options, BatchPadding padding, boolean onGpu) {
        NativeModel model = maker.model();
        this.window = model.slidingWindow();
        this.vocabulary = maker.vocabulary();
        this.grammars = maker.grammars();
        this.padding = padding;
        maxThreads = options.threads();
        threads = maxThreads;
        scratch = maker.scratch(options);
        lengths = new int[maker.sequences(options)];
        lengthsAfterBatch = new int[lengths.length];
        context = maker.make(options);
        capacity = context.capacity();
        maxBatch = Math.min(options.batchSize(), context.batchSize());
        try {
            if (!context.hasMemory()) {
                throw ContextMaker.notServable(maker.name());
            }
            sizes = StateSizes.measure(context);
        } catch (EngineException e) {
            context.close();
            throw e;
        }
        boolean recurrent = model.isRecurrent() || model.isHybrid();
        wholeState = recurrent || !sizes.byPosition();
        // Sparse attention pools keys over runs of cells, and the short check at start-up would not see a cut in one.
        boolean indexed = model.metadata().keySet().stream().anyMatch(key -> key.contains(".attention.indexer."));
        cuts = !wholeState ? Cuts.ANYWHERE : recurrent && sizes.linear() && !indexed ? Cuts.AT_END : Cuts.NOWHERE;
        twins = maker.twins() && !wholeState;
        logits = new LogitRows(vocabulary.size(), options.threads());
        regrouper = onGpu || wholeState || twins ? null : new Regrouper(this, this::cut);
    }

    @Override
    public int kvCapacity() {
        return capacity;
    }

    @Override
    public int maxSequences() {
        return lengths.length;
    }

    @Override
    public int maxBatch() {
        return maxBatch;
    }

    @Override
    public boolean readsInChunks() {
        return true;
    }

    @Override
    public long kvBytesPerToken() {
        return sizes.perToken();
    }

    @Override
    public Cuts cuts() {
        return cuts;
    }

    /** For a recurrent or hybrid model whose blocks have failed the check, before the context is used. */
    void giveUpCuts() {
        cuts = Cuts.NOWHERE;
    }

    @Override
    public long exportBytes(int tokens) {
        return sizes.of(tokens);
    }

    @Override
    public long stateBytes(int sequence) {
        length(sequence);
        return context.stateSize(sequence);
    }

    @Override
    public int length(int sequence) {
        requireOpen();
        if (sequence < 0 || sequence >= lengths.length) {
            throw new IllegalArgumentException("Sequence %d is not below %d".formatted(sequence, lengths.length));
        }
        return lengths[sequence];
    }

    @Override
    public void useThreads(int count) {
        requireOpen();
        if (count < 1 || count > maxThreads) {
            throw new IllegalArgumentException("The context has 1 to %d threads, not %d".formatted(maxThreads, count));
        }
        if (count != threads) {
            context.useThreads(count);
            threads = count;
        }
    }

    @Override
    public DecodeResult decode(Batch batch) {
        requireValid(batch);
        logits.clear();
        if (batch.size() > capacity - used) {
            return DecodeResult.KV_FULL;
        }
        if (regrouper != null) {
            regrouper.regroupIfDue();
        }
        int room = Math.min(maxBatch, capacity - used);
        int size = wholeState ? batch.size() : padding.bestSize(batch, threads, used, room);
        boolean padded = size > batch.size();
        Batch rows = padded ? BatchPadding.pad(batch, size, scratch) : batch;
        long start = System.nanoTime();
        int code = context.decode(rows.size(), rows.tokens, rows.positions, rows.sequences, rows.wantsLogits);
        if (padded) {
            context.remove(scratch);
        }
        if (code == NativeContext.NO_KV_SLOT) {
            return DecodeResult.KV_FULL;
        }
        StateSizes.requireDecoded(code);
        padding.record(batch, threads, used, size, System.nanoTime() - start);
        for (int sequence = 0; sequence < lengths.length; sequence++) {
            grow(sequence, lengthsAfterBatch[sequence]);
        }
        if (regrouper != null) {
            regrouper.record(batch);
        }
        for (int row = 0; row < batch.size(); row++) {
            if (batch.wantsLogits(row)) {
                logits.put(row, context.logits(row, vocabulary.size()));
            }
        }
        return DecodeResult.OK;
    }

    private void requireValid(Batch batch) {
        if (batch.size() == 0 || batch.size() > maxBatch) {
            throw new IllegalArgumentException("A batch has 1 to %d tokens, not %d".formatted(maxBatch, batch.size()));
        }
        System.arraycopy(lengths, 0, lengthsAfterBatch, 0, lengths.length);
        for (int row = 0; row < batch.size(); row++) {
            int sequence = batch.sequence(row);
            length(sequence);
            vocabulary.require(batch.token(row));
            requireNext(sequence, batch.position(row), lengthsAfterBatch[sequence]++);
        }
    }

    private void grow(int sequence, int length) {
        if (twins && length > lengths[sequence]) {
            context.share(sequence, lengths.length + sequence, lengths[sequence], length);
        }
        used += length - lengths[sequence];
        lengths[sequence] = length;
    }

    @Override
    public void remove(int sequence) {
        cut(sequence, 0);
    }

    @Override
    public void truncate(int sequence, int length) {
        if (!canTruncate()) {
            throw new IllegalArgumentException("This model's state cannot be taken back");
        }
        requireRange(0, length, length(sequence));
        if (length < lengths[sequence]) {
            cut(sequence, length);
        }
    }

    private void cut(int sequence, int length) {
        used -= length(sequence) - length;
        lengths[sequence] = length;
        context.removeFrom(sequence, length);
        if (twins) {
            context.removeFrom(lengths.length + sequence, length);
        }
        if (regrouper != null) {
            regrouper.forget(sequence);
        }
    }

    @Override
    public long exportBlock(int sequence, int from, int to, long address, long size) {
        requireBlocks();
        requireRange(from, to, length(sequence));
        if (cuts == Cuts.AT_END) {
            requireNext(sequence, to, length(sequence));
        }
        requireMemory(address, size, sizes.of(to - from));
        context.share(sequence, scratch, from, to);
        try {
            return save(scratch, address, size);
        } finally {
            context.remove(scratch);
        }
    }

    @Override
    public long exportState(int sequence, long address, long size) {
        requireRange(0, length(sequence), capacity);
        requireMemory(address, size, 0);
        return save(sequence, address, size);
    }

    private long save(int sequence, long address, long size) {
        long written = context.saveState(sequence, address, size);
        if (written == 0) {
            throw new ExportException(NativeLog.takeErrors());
        }
        return written;
    }

    @Override
    public ImportResult importBlock(int sequence, int from, int to, long address, long size) {
        requireBlocks();
        ImportResult result = load(sequence, scratch, from, to, address, size);
        if (result == ImportResult.OK) {
            context.share(scratch, sequence, from, to);
            context.remove(scratch);
            grow(sequence, to);
        }
        return result;
    }

    @Override
    public ImportResult importState(int sequence, int tokens, long address, long size) {
        ImportResult result = load(sequence, sequence, 0, tokens, address, size);
        if (result == ImportResult.OK) {
            grow(sequence, tokens);
        }
        return result;
    }

    /** Loads the next positions of {@code sequence} into the empty {@code target}, which stays empty on failure. */
    private ImportResult load(int sequence, int target, int from, int to, long address, long size) {
        requireNext(sequence, from, length(sequence));
        requireRange(from, to, Integer.MAX_VALUE);
        requireMemory(address, size, 0);
        if (to - from > capacity - used) {
            return ImportResult.KV_FULL;
        }
        if (isPlausible(to - from, size)
                && context.loadState(target, address, size) == size
                && holdsExactly(target, from, to, size)) {
            return ImportResult.OK;
        }
        context.remove(target);
        return ImportResult.REJECTED;
    }

    private boolean isPlausible(int tokens, long size) {
        if (cuts == Cuts.NOWHERE || (wholeState && window > 0)) {
            return size > 0;
        }
        return window > 0 ? size > sizes.fixed() && size <= sizes.of(tokens) : size == sizes.of(tokens);
    }

    /** The size gives the number of cells, and the first and last position say which they are. */
    private boolean holdsExactly(int sequence, int from, int to, long size) {
        if (context.lastPosition(sequence) != to - 1) {
            return false;
        }
        if (wholeState) {
            return true;
        }
        // Newer builds leave out the windowed layers' cells that no later position can see.
        int leftOut = context.firstPosition(sequence) - from;
        boolean unseen = leftOut == 0 || (leftOut > 0 && leftOut <= to - from - window);
        return unseen && size == sizes.of(to - from) - leftOut * sizes.windowPerToken();
    }

    @Override
    public Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated) {
        return new TokenSampler(options, vocabulary, prompt, generated, logits, grammars);
    }

    @Override
    public void sampleEach(int count, IntConsumer task) {
        logits.sampleEach(count, threads, task);
    }

    @Override
    public float[] embedding(int sequence) {
        throw new IllegalArgumentException("This model has no pooling");
    }

    /** A copy of the row's logits. */
    float[] logits(int row) {
        return logits.copy(row).clone();
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The context is closed");
        }
    }

    private void requireBlocks() {
        if (cuts == Cuts.NOWHERE) {
            throw new IllegalArgumentException("This model has no blocks, only a whole state");
        }
    }

    private static void requireNext(int sequence, int position, int next) {
        if (position != next) {
            throw new IllegalArgumentException(
                    "Sequence %d continues at position %d, not %d".formatted(sequence, next, position));
        }
    }

    private static void requireRange(int from, int to, int length) {
        if (from < 0 || from >= to || to > length) {
            throw new IllegalArgumentException(
                    "Positions [%d, %d) are empty or outside [0, %d)".formatted(from, to, length));
        }
    }

    private static void requireMemory(long address, long size, long needed) {
        if (address == 0 || size < needed) {
            throw new IllegalArgumentException(
                    "%d bytes are needed, but the buffer has %d".formatted(needed, address == 0 ? 0 : size));
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            logits.close();
            if (regrouper != null) {
                regrouper.close();
            }
            context.close();
        }
    }
}
