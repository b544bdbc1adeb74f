package dev.baton.engine;

import dev.baton.engine.binding.Libc;
import dev.baton.engine.binding.NativeContext;
import dev.baton.engine.binding.NativeLog;
import dev.baton.engine.binding.NativeModel;
import java.util.BitSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks every argument, and keeps each sequence's length, because llama.cpp aborts on some mistakes and computes
 * wrong logits after others.
 *
 * <p>Two kinds of sequence are hidden. Blocks pass through the scratch sequence, since llama.cpp saves and loads only
 * whole sequences. And with a sliding window each sequence has a twin that shares its cells: llama.cpp overwrites a
 * cell that has left the window unless two sequences hold it, and a block exported after that would have holes.
 */
final class LlamaContext implements Context {
    private static final Logger LOG = LoggerFactory.getLogger(LlamaContext.class);
    private static final int MIN_CAPACITY = 256;

    private final NativeModel model;
    private final NativeContext context;
    private final ModelInfo info;
    private final Vocabulary vocabulary;
    private final boolean twins;
    private final BatchPadding padding;
    private final int scratch;
    private final int capacity;
    private final int maxBatch;
    private final StateSizes sizes;
    private final int[] lengths;
    private final int[] lengthsAfterBatch;
    private final BitSet rowsWithLogits = new BitSet();
    private final float[] logits;
    private final Ranking ranking;
    private int used;
    private boolean closed;

    LlamaContext(
            String name,
            NativeModel model,
            ModelInfo info,
            Vocabulary vocabulary,
            ContextOptions options,
            BatchPadding padding) {
        this.model = model;
        this.info = info;
        this.vocabulary = vocabulary;
        twins = info.slidingWindow() > 0 && !info.wholeState();
        int sequences = Math.min(options.maxSequences(), ContextOptions.MAX_SEQUENCES / (twins ? 2 : 1));
        scratch = twins ? 2 * sequences : sequences;
        lengths = new int[sequences];
        lengthsAfterBatch = new int[sequences];
        logits = new float[vocabulary.size()];
        ranking = new Ranking(vocabulary.size());

        // MKL would otherwise take every core, whatever the context is told.
        Libc.setDefaultEnvironment("MKL_NUM_THREADS", Integer.toString(options.threads()));
        // llama.cpp reserves a batch row for each sequence, and clamps the batch to the capacity.
        context = model.newContext(
                        Math.max(options.kvCapacity(), MIN_CAPACITY),
                        Math.max(options.batchSize(), scratch + 1),
                        scratch + 1,
                        options.threads(),
                        options.kvType().ggmlType,
                        options.flashAttention())
                .orElseThrow(() -> new EngineException(
                        "A context of %d tokens with KV type %s cannot be created: %s."
                                .formatted(options.kvCapacity(), options.kvType(), NativeLog.takeErrors()),
                        "Lower the KV capacity or the batch size, or use KV type F16."));
        capacity = context.capacity();
        maxBatch = Math.min(options.batchSize(), context.batchSize());
        this.padding = info.wholeState() ? BatchPadding.NONE : padding;
        try {
            if (!context.hasMemory()) {
                throw Model.notGenerative(name);
            }
            sizes = StateSizes.measure(context);
        } catch (EngineException e) {
            context.close();
            throw e;
        }
        LOG.info(
                "KV cache: {} tokens of type {} for {} sequences, {} bytes per token, {} MiB in all",
                capacity,
                options.kvType(),
                sequences,
                sizes.perToken(),
                (sizes.perToken() * capacity + sizes.fixed() * sequences) >> 20);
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
    public long kvBytesPerToken() {
        return sizes.perToken();
    }

    @Override
    public long exportBytes(int tokens) {
        return sizes.of(tokens);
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
    public DecodeResult decode(Batch batch) {
        requireValid(batch);
        rowsWithLogits.clear();
        if (batch.size() > capacity - used) {
            return DecodeResult.KV_FULL;
        }
        int size = padding.bestSize(batch, used, Math.min(maxBatch, capacity - used));
        boolean padded = size > batch.size();
        Batch rows = padded ? BatchPadding.pad(batch, size, scratch) : batch;
        int code = context.decode(rows.size(), rows.tokens, rows.positions, rows.sequences, rows.wantsLogits);
        if (padded) {
            context.remove(scratch);
        }
        if (code == NativeContext.NO_KV_SLOT) {
            return DecodeResult.KV_FULL;
        }
        StateSizes.requireDecoded(code);
        for (int sequence = 0; sequence < lengths.length; sequence++) {
            grow(sequence, lengthsAfterBatch[sequence]);
        }
        for (int row = 0; row < batch.size(); row++) {
            rowsWithLogits.set(row, batch.wantsLogits(row));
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
        used -= length(sequence);
        lengths[sequence] = 0;
        context.remove(sequence);
        if (twins) {
            context.remove(lengths.length + sequence);
        }
    }

    @Override
    public long exportBlock(int sequence, int from, int to, long address, long size) {
        requireBlocks();
        requireRange(from, to, length(sequence));
        context.share(sequence, scratch, from, to);
        try {
            return save(scratch, to - from, address, size);
        } finally {
            context.remove(scratch);
        }
    }

    @Override
    public long exportState(int sequence, long address, long size) {
        requireRange(0, length(sequence), capacity);
        return save(sequence, lengths[sequence], address, size);
    }

    private long save(int sequence, int tokens, long address, long size) {
        requireMemory(address, size, sizes.of(tokens));
        long written = context.saveState(sequence, address, size);
        if (written == 0) {
            throw new EngineException("Exporting KV failed: " + NativeLog.takeErrors() + ".", "Restart the worker.");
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
        boolean plausible = info.slidingWindow() > 0
                ? size > sizes.fixed() && size <= sizes.of(to - from)
                : size == sizes.of(to - from);
        if (plausible && context.loadState(target, address, size) == size && holdsExactly(target, from, to, size)) {
            return ImportResult.OK;
        }
        context.remove(target);
        return ImportResult.REJECTED;
    }

    /** The size gives the number of cells, and the first and last position say which they are. */
    private boolean holdsExactly(int sequence, int from, int to, long size) {
        if (context.lastPosition(sequence) != to - 1) {
            return false;
        }
        if (info.wholeState()) {
            return true;
        }
        // Newer builds leave out the windowed layers' cells that no later position can see.
        int leftOut = context.firstPosition(sequence) - from;
        boolean unseen = leftOut == 0 || (leftOut > 0 && leftOut <= to - from - info.slidingWindow());
        return unseen && size == sizes.of(to - from) - leftOut * sizes.windowPerToken();
    }

    @Override
    public Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated) {
        return new TokenSampler(
                options,
                vocabulary,
                prompt,
                generated,
                this::logits,
                ranking,
                gbnf -> new GrammarConstraint(gbnf, model, vocabulary));
    }

    /** The row's logits, in an array that the next call overwrites. */
    float[] logits(int row) {
        requireOpen();
        if (row < 0 || !rowsWithLogits.get(row)) {
            throw new IllegalArgumentException("Row " + row + " of the last batch has no logits");
        }
        context.readLogits(row, logits);
        return logits;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The context is closed");
        }
    }

    private void requireBlocks() {
        if (info.wholeState()) {
            throw new IllegalArgumentException("A recurrent or hybrid model has no blocks, only a whole state");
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
            context.close();
        }
    }
}
