package dev.baton.engine;

/**
 * A KV cache and the means to compute on it. One thread at a time owns it; only {@link #newSampler} and the methods
 * that report fixed sizes are for any thread.
 *
 * <p>Sequences are numbered from 0 to {@link #maxSequences()} - 1. Each holds the positions from 0 to its
 * {@link #length}, and grows only at its end, by decode or by import. A call that breaks these rules throws
 * {@link IllegalArgumentException} and changes nothing.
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

    /** Tokens that fit over all sequences; llama.cpp rounds the requested number up. */
    int kvCapacity();

    /** As requested, but at most 127 for a sliding-window model. */
    int maxSequences();

    int maxBatch();

    /** What each token adds to exported state; 0 for a purely recurrent model. */
    long kvBytesPerToken();

    /** Room enough to export this many tokens, as a block or as a whole state. */
    long exportBytes(int tokens);

    /** The number of positions that the sequence holds. */
    int length(int sequence);

    /** Computes the batch. {@link EngineException} means that the device failed, and the context is of no more use. */
    DecodeResult decode(Batch batch);

    /** Empties the sequence. */
    void remove(int sequence);

    /**
     * Writes the positions from {@code from} up to {@code to} into native memory of at least {@link #exportBytes}.
     * Not for a {@link ModelInfo#wholeState()} model.
     *
     * @return the bytes written, which is the size that the import must be given
     */
    long exportBlock(int sequence, int from, int to, long address, long size);

    /** Appends an exported block to a sequence whose length is {@code from}. */
    ImportResult importBlock(int sequence, int from, int to, long address, long size);

    /** Writes the whole sequence, for any kind of model, and returns the bytes written. */
    long exportState(int sequence, long address, long size);

    /** Fills an empty sequence with an exported state of this many tokens. */
    ImportResult importState(int sequence, int tokens, long address, long size);

    /**
     * A sampler for one answer, placed after the tokens that it already has. A large grammar takes milliseconds.
     *
     * @throws InvalidInputException if a token id or the grammar is invalid, or the grammar forbids {@code generated}
     */
    Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated);

    @Override
    void close();
}
