package dev.baton.engine.context;

import dev.baton.engine.error.EngineException;
import dev.baton.engine.error.InvalidInputException;
import dev.baton.engine.grammar.GrammarBudgetException;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import java.util.function.IntConsumer;

/**
 * A KV cache and the means to compute on it. One thread at a time owns it; only {@link #newSampler} and the methods
 * that report fixed sizes are for any thread.
 *
 * <p>Sequences are numbered from 0 to {@link #maxSequences()} - 1. Each holds the positions from 0 to its
 * {@link #length}, and grows only at its end, by decode or by import. A call that breaks these rules throws
 * {@link IllegalArgumentException} and changes nothing.
 *
 * <p>An embedding model's context gives an {@link #embedding} for each sequence. It has no logits to sample, and hands
 * nothing over.
 */
public interface Context extends AutoCloseable {
    enum DecodeResult {
        OK,
        /** Nothing was computed, and every sequence is as it was. */
        KV_FULL
    }

    /** After any result but {@code OK}, the sequence is as it was. */
    enum ImportResult {
        OK,
        KV_FULL,
        /** The bytes are not these positions in this context's format. Damage to the values cannot be seen. */
        REJECTED
    }

    /** Where a sequence can be cut into blocks. */
    enum Cuts {
        ANYWHERE,
        /** The model is recurrent or hybrid. A block must end where its sequence ends, and carries the state there. */
        AT_END,
        /** The model compresses its KV, so a sequence is handed over only as a whole state. */
        NOWHERE
    }

    /** Tokens that fit over all sequences; llama.cpp rounds the requested number up. */
    int kvCapacity();

    /** As requested, but at most 127 for a sliding-window model. */
    int maxSequences();

    int maxBatch();

    /** False if all of a sequence must be in one batch, as for an encoder. */
    boolean readsInChunks();

    /** What each token adds to exported state; 0 for a purely recurrent model. */
    long kvBytesPerToken();

    Cuts cuts();

    /** Room enough to export a block of this many tokens. For a whole state it is an estimate. */
    long exportBytes(int tokens);

    /** Room enough to export the sequence, as it is now, as a whole state. */
    long stateBytes(int sequence);

    /** The number of positions that the sequence holds. */
    int length(int sequence);

    /** The CPU threads of the next batches: from 1 to as many as the context was made with. */
    void useThreads(int threads);

    /** Computes the batch. {@link EngineException} means that the device failed, and the context is of no more use. */
    DecodeResult decode(Batch batch);

    /** False for a model whose state cannot be taken back to an earlier position. */
    default boolean canTruncate() {
        return cuts() == Cuts.ANYWHERE;
    }

    /** Drops positions that the last batch added, from {@code length} on. Only if it {@link #canTruncate}. */
    void truncate(int sequence, int length);

    /** Empties the sequence. */
    void remove(int sequence);

    /**
     * Writes the positions from {@code from} up to {@code to} into native memory of at least {@link #exportBytes}.
     * Only as {@link #cuts()} allows.
     *
     * @return the bytes written, which is the size that the import must be given
     * @throws ExportException if llama.cpp fails to write them
     */
    long exportBlock(int sequence, int from, int to, long address, long size);

    /** Appends an exported block to a sequence whose length is {@code from}. */
    ImportResult importBlock(int sequence, int from, int to, long address, long size);

    /** As {@link #exportBlock}, but the whole sequence, for any kind of model, into at least {@link #stateBytes}. */
    long exportState(int sequence, long address, long size);

    /** Fills an empty sequence with an exported state of this many tokens. */
    ImportResult importState(int sequence, int tokens, long address, long size);

    /**
     * A sampler for one answer, placed after the tokens that it already has. A large grammar takes milliseconds to
     * compile, unless an open sampler has the same. The sampler holds grammar memory until it is closed.
     *
     * @throws InvalidInputException if a token id or the grammar is invalid, or the grammar forbids {@code generated}
     * @throws GrammarBudgetException if open samplers hold too much of the grammar memory
     */
    Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated);

    /** Runs the task for each number below {@code count}, on up to {@link #useThreads} threads. It may only sample. */
    void sampleEach(int count, IntConsumer task);

    /** The pooled output of a sequence that had tokens in the last batch, as the model gives it: not normalized. */
    float[] embedding(int sequence);

    @Override
    void close();
}
