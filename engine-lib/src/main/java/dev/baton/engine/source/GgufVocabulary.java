package dev.baton.engine.source;

import dev.baton.engine.binding.GgufWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A byte-level BPE vocabulary as GGUF stores it.
 *
 * @param splitter llama.cpp's name for the pre-tokenizer
 */
record GgufVocabulary(
        String splitter,
        List<String> tokens,
        int[] types,
        List<String> merges,
        int bos,
        int eos,
        boolean addsBos,
        @Nullable String chatTemplate) {

    static final int NORMAL = 1;
    static final int CONTROL = 3;
    static final int USER_DEFINED = 4;
    static final int UNUSED = 5;

    void writeTo(GgufWriter gguf) {
        gguf.put("tokenizer.ggml.model", "gpt2");
        gguf.put("tokenizer.ggml.pre", splitter);
        gguf.put("tokenizer.ggml.tokens", tokens);
        gguf.put("tokenizer.ggml.token_type", types);
        gguf.put("tokenizer.ggml.merges", merges);
        gguf.put("tokenizer.ggml.bos_token_id", bos);
        gguf.put("tokenizer.ggml.eos_token_id", eos);
        gguf.put("tokenizer.ggml.add_bos_token", addsBos);
        if (chatTemplate != null) {
            gguf.put("tokenizer.chat_template", chatTemplate);
        }
    }
}
