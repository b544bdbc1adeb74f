package dev.baton.engine.binding;

import static dev.baton.engine.Fixtures.llama;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.Fixtures;
import dev.baton.testing.CCompiler;
import dev.baton.testing.Suite;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LayoutTest {
    @BeforeEach
    void load() {
        llama();
    }

    @Test
    void theInstalledBuildsLayoutIsThatOfItsHeader() throws Exception {
        Path include = Fixtures.llamaHome().resolve("include");
        Suite.require(Files.exists(include.resolve("llama.h")), include + " has no llama.h");
        Layout layout = Layout.recognise(contextDefaults(), modelDefaults()).orElseThrow();
        var expected = new HashMap<String, Integer>();
        offsets(
                expected,
                "llama_context_params",
                Map.of(
                        "n_ctx",
                        Layout.N_CTX,
                        "n_batch",
                        Layout.N_BATCH,
                        "n_ubatch",
                        Layout.N_UBATCH,
                        "n_seq_max",
                        Layout.N_SEQ_MAX,
                        "n_threads",
                        layout.threads,
                        "n_threads_batch",
                        layout.batchThreads));
        offsets(
                expected,
                "llama_context_params",
                Map.of(
                        "flash_attn_type",
                        layout.flashAttention,
                        "type_k",
                        layout.typeK,
                        "type_v",
                        layout.typeV,
                        "swa_full",
                        layout.swaFull,
                        "kv_unified",
                        layout.kvUnified));
        offsets(
                expected,
                "llama_model_params",
                Map.of("n_gpu_layers", Layout.N_GPU_LAYERS, "tensor_split", layout.tensorSplit));
        offsets(
                expected,
                "llama_batch",
                Map.of("token", 8, "embd", 16, "pos", 24, "n_seq_id", 32, "seq_id", 40, "logits", 48));
        offsets(
                expected,
                "llama_token_data_array",
                Map.of("size", NativeGrammar.ARRAY_COUNT, "selected", NativeGrammar.ARRAY_SELECTED));
        offsets(expected, "llama_token_data", Map.of("logit", NativeGrammar.CANDIDATE_LOGIT));
        expected.put("sizeof(struct llama_context_params) <= " + Params.SIZE, 1);
        expected.put("sizeof(struct llama_model_params) <= " + Params.SIZE, 1);
        expected.put("sizeof(struct llama_batch)", new LlamaApi.BatchStruct().size());
        expected.put("sizeof(struct ggml_init_params)", new GgmlApi.InitParams().size());
        expected.put("sizeof(struct gguf_init_params)", new GgmlApi.ReadParams().size());
        expected.put("sizeof(struct llama_token_data_array)", NativeGrammar.ARRAY_BYTES);
        expected.put("sizeof(struct llama_token_data)", NativeGrammar.CANDIDATE_BYTES);
        expected.put("LLAMA_TOKEN_ATTR_UNKNOWN", NativeModel.ATTR_UNKNOWN);
        expected.put("LLAMA_TOKEN_ATTR_CONTROL", NativeModel.ATTR_CONTROL);
        expected.put("LLAMA_TOKEN_ATTR_USER_DEFINED", NativeModel.ATTR_USER_DEFINED);
        expected.put("LLAMA_TOKEN_ATTR_LSTRIP", NativeModel.ATTR_LSTRIP);
        expected.put("LLAMA_TOKEN_ATTR_RSTRIP", NativeModel.ATTR_RSTRIP);
        expected.put("LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY", NativeContext.STATE_WINDOW_ONLY);
        expected.put("GGML_LOG_LEVEL_ERROR", NativeLog.LEVEL_ERROR);
        expected.put("GGML_TYPE_F32", GgufWriter.GGML_F32);
        expected.put("GGML_TYPE_Q8_0", GgufWriter.GGML_Q8_0);
        expected.put("GGUF_TYPE_INT32", GgufWriter.GGUF_INT32);
        CCompiler.assertConstants("llama.h", expected, "-I" + include);
    }

    private static void offsets(Map<String, Integer> expected, String struct, Map<String, Integer> fields) {
        fields.forEach((field, offset) -> expected.put("offsetof(struct %s, %s)".formatted(struct, field), offset));
    }

    @Test
    @Tag(Fixtures.BOTH_BUILDS)
    void aBuildWithOneMoreFieldBeforeAnyThatBatonSetsIsUnknown() {
        Layout layout = Layout.recognise(contextDefaults(), modelDefaults()).orElseThrow();
        for (int offset = 0; offset <= layout.swaFull; offset += 4) {
            assertThat(Layout.recognise(withFieldAt(contextDefaults(), offset), modelDefaults()))
                    .isEmpty();
        }
        for (int offset = 0; offset <= layout.tensorSplit; offset += 4) {
            assertThat(Layout.recognise(contextDefaults(), withFieldAt(modelDefaults(), offset)))
                    .isEmpty();
        }
    }

    private static ByteBuffer withFieldAt(ByteBuffer struct, int offset) {
        byte[] rest = new byte[Params.SIZE - offset - 8];
        struct.get(offset, rest).put(offset + 8, rest);
        return struct.putLong(offset, 0);
    }

    private static ByteBuffer contextDefaults() {
        return LlamaApi.llama_context_default_params().fields();
    }

    private static ByteBuffer modelDefaults() {
        return LlamaApi.llama_model_default_params().fields();
    }
}
