package dev.baton.engine.context;

import dev.baton.engine.binding.NativeContext;
import dev.baton.engine.error.EngineException;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.tokenize.Vocabulary;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * An embedding model's context. It checks every argument, because llama.cpp aborts at a position past an encoder's
 * table, and silently pools only the last part of a sequence that comes in two batches.
 */
final class PoolingContext implements Context {
    private final NativeContext context;
    private final Vocabulary vocabulary;
    private final int embeddingSize;
    private final int maxBatch;
    private final int maxThreads;
    private final int longestSequence;
    private final boolean inChunks;
    private final int[] lengths;
    /** Pooling takes every row as an output. */
    private final byte[] outputs;

    private final BitSet inLastBatch = new BitSet();
    private int threads;
    private boolean closed;

    PoolingContext(ContextMaker maker, ContextOptions options) {
        vocabulary = maker.vocabulary();
        embeddingSize = maker.model().embeddingSize();
        maxThreads = options.threads();
        threads = maxThreads;
        lengths = new int[maker.sequences(options)];
        context = maker.make(options);
        maxBatch = Math.min(options.batchSize(), context.batchSize());
        inChunks = context.hasMemory() && ContextMaker.poolsInChunks(maker.model());
        longestSequence = inChunks ? context.capacity() : maker.model().trainedContext();
        outputs = new byte[maxBatch];
        Arrays.fill(outputs, (byte) 1);
        try {
            warmUp(maker.name());
        } catch (EngineException e) {
            context.close();
            throw e;
        }
    }

    private void warmUp(String name) {
        var batch = new Batch(1);
        batch.add(0, 0, 0, true);
        decode(batch);
        float[] vector = embedding(0);
        remove(0);
        if (!IntStream.range(0, vector.length).allMatch(i -> Float.isFinite(vector[i]))) {
            throw new EngineException(
                    "The embeddings of " + name + " are not numbers on this llama.cpp.",
                    "Try KV type F16, another build of llama.cpp or another copy of the model.");
        }
    }

    @Override
    public int kvCapacity() {
        return context.capacity();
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
        return inChunks;
    }

    @Override
    public int length(int sequence) {
        require(sequence >= 0 && sequence < lengths.length, "There is no such sequence");
        return lengths[sequence];
    }

    @Override
    public void useThreads(int count) {
        require(count >= 1 && count <= maxThreads, "The context does not have that many threads");
        if (count != threads) {
            context.useThreads(count);
            threads = count;
        }
    }

    @Override
    public DecodeResult decode(Batch batch) {
        int[] after = lengthsAfter(batch);
        inLastBatch.clear();
        int code = context.decode(batch.size(), batch.tokens, batch.positions, batch.sequences, outputs);
        if (code == NativeContext.NO_KV_SLOT) {
            return DecodeResult.KV_FULL;
        }
        StateSizes.requireDecoded(code);
        for (int sequence = 0; sequence < lengths.length; sequence++) {
            inLastBatch.set(sequence, after[sequence] > lengths[sequence]);
            lengths[sequence] = after[sequence];
        }
        return DecodeResult.OK;
    }

    private int[] lengthsAfter(Batch batch) {
        require(batch.size() > 0 && batch.size() <= maxBatch, "The batch is empty or too large");
        int[] after = lengths.clone();
        for (int row = 0; row < batch.size(); row++) {
            int sequence = batch.sequence(row);
            require(length(sequence) == 0 || inChunks, "This model reads each sequence in one batch");
            require(batch.position(row) == after[sequence]++, "A sequence grows only at its end");
            require(after[sequence] <= longestSequence, "The sequence is longer than the model can read");
            vocabulary.require(batch.token(row));
        }
        return after;
    }

    @Override
    public float[] embedding(int sequence) {
        require(length(sequence) > 0 && inLastBatch.get(sequence), "The sequence was not in the last batch");
        return context.embedding(sequence, embeddingSize);
    }

    @Override
    public void truncate(int sequence, int length) {
        throw new IllegalArgumentException("An embedding model's input cannot be taken back");
    }

    @Override
    public void remove(int sequence) {
        if (length(sequence) > 0 && context.hasMemory()) {
            context.remove(sequence);
        }
        lengths[sequence] = 0;
    }

    @Override
    public Cuts cuts() {
        return Cuts.NOWHERE;
    }

    @Override
    public long kvBytesPerToken() {
        return 0;
    }

    @Override
    public long exportBytes(int tokens) {
        return 0;
    }

    @Override
    public long stateBytes(int sequence) {
        return 0;
    }

    @Override
    public long exportBlock(int sequence, int from, int to, long address, long size) {
        throw onlyEmbeds();
    }

    @Override
    public ImportResult importBlock(int sequence, int from, int to, long address, long size) {
        throw onlyEmbeds();
    }

    @Override
    public long exportState(int sequence, long address, long size) {
        throw onlyEmbeds();
    }

    @Override
    public ImportResult importState(int sequence, int tokens, long address, long size) {
        throw onlyEmbeds();
    }

    @Override
    public Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated) {
        throw onlyEmbeds();
    }

    @Override
    public void sampleEach(int count, IntConsumer task) {
        IntStream.range(0, count).forEach(task);
    }

    private static IllegalArgumentException onlyEmbeds() {
        return new IllegalArgumentException("An embedding model has no logits, and hands no KV over");
    }

    private void require(boolean condition, String otherwise) {
        if (closed) {
            throw new IllegalStateException("The context is closed");
        }
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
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
