package dev.baton.engine.binding;

import com.sun.jna.Memory;

/** llama.cpp's grammar sampler, asked about one token at a time. */
public final class NativeGrammar implements AutoCloseable {
    // A llama_token_data_array, followed by the one llama_token_data that it points to.
    static final int ARRAY_COUNT = 8;
    static final int ARRAY_SELECTED = 16;
    static final int ARRAY_BYTES = 32;
    static final int CANDIDATE_LOGIT = 4;
    static final int CANDIDATE_BYTES = 12;

    private final long sampler;
    private final Memory candidates = new Memory(ARRAY_BYTES + CANDIDATE_BYTES);

    NativeGrammar(long sampler) {
        this.sampler = sampler;
        candidates.clear();
        candidates.setPointer(0, candidates.share(ARRAY_BYTES));
        candidates.setLong(ARRAY_COUNT, 1);
        candidates.setLong(ARRAY_SELECTED, -1);
    }

    public boolean permits(int token) {
        candidates.setInt(ARRAY_BYTES, token);
        candidates.setFloat(ARRAY_BYTES + CANDIDATE_LOGIT, 0);
        LlamaApi.llama_sampler_apply(sampler, candidates);
        return Float.isFinite(candidates.getFloat(ARRAY_BYTES + CANDIDATE_LOGIT));
    }

    /** Ends the process unless the token is permitted. */
    public void accept(int token) {
        LlamaApi.llama_sampler_accept(sampler, token);
    }

    @Override
    public void close() {
        LlamaApi.llama_sampler_free(sampler);
        candidates.close();
    }
}
