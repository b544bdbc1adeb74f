package dev.baton.engine.binding;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** A loaded llama.cpp. The functions are bound statically, so a process has one. */
public final class NativeBuild {
    private final NativeLibrary library;
    final Layout layout;

    /** Throws {@link UnsatisfiedLinkError} if the file cannot be loaded, or is a build that Baton does not know. */
    public NativeBuild(Path file) {
        // Otherwise a failed assertion attaches a debugger to the JVM.
        Libc.setDefaultEnvironment("GGML_NO_BACKTRACE", "1");
        library = NativeLibrary.getInstance(file.toString());
        Native.register(LlamaApi.class, library);
        Native.register(GgmlApi.class, library);
        layout = Layout.recognise(
                        LlamaApi.llama_context_default_params().fields(),
                        LlamaApi.llama_model_default_params().fields())
                .orElseThrow(() -> new UnsatisfiedLinkError("its parameter structs have an unknown layout"));
        LlamaApi.llama_log_set(NativeLog.CALLBACK, 0);
        GgmlApi.ggml_set_abort_callback(NativeLog.LAST_WORDS);
        if (GgmlApi.ggml_backend_dev_count() == 0) {
            GgmlApi.ggml_backend_load_all_from_path(CValues.string(String.valueOf(file.getParent())));
        }
        if (GgmlApi.ggml_backend_dev_count() == 0) {
            throw new UnsatisfiedLinkError("no ggml backend lies beside it");
        }
        LlamaApi.llama_backend_init();
    }

    /** The release whose structs this build has. */
    public String version() {
        return layout.version;
    }

    public String commit() {
        return GgmlApi.ggml_commit();
    }

    public String systemInfo() {
        return LlamaApi.llama_print_system_info();
    }

    public List<String> devices() {
        return LongStream.range(0, GgmlApi.ggml_backend_dev_count())
                .map(GgmlApi::ggml_backend_dev_get)
                .mapToObj(device -> "%s (%s)"
                        .formatted(
                                GgmlApi.ggml_backend_dev_name(device),
                                GgmlApi.ggml_backend_dev_description(device).strip()))
                .toList();
    }

    public int maxDevices() {
        return (int) LlamaApi.llama_max_devices();
    }

    /** Empty on failure, with the reason in {@link NativeLog}. */
    public Optional<NativeModel> loadModel(Path file, int gpuLayers, List<Float> tensorSplit) {
        Params params = LlamaApi.llama_model_default_params();
        ByteBuffer fields = params.fields().putInt(Layout.N_GPU_LAYERS, gpuLayers);
        // The model keeps this pointer, so the memory lives as long as it does.
        var shares = new Memory((long) Float.BYTES * maxDevices());
        shares.clear();
        for (int i = 0; i < tensorSplit.size(); i++) {
            shares.setFloat((long) Float.BYTES * i, tensorSplit.get(i));
        }
        fields.putLong(layout.tensorSplit, tensorSplit.isEmpty() ? 0 : Pointer.nativeValue(shares));
        long model = LlamaApi.llama_model_load_from_file(CValues.string(file.toString()), params);
        if (model == 0) {
            shares.close();
            return Optional.empty();
        }
        return Optional.of(new NativeModel(this, model, shares));
    }

    /** The tokens that the model's author says must never be sampled; b9222 does not know of them. */
    int[] suppressedTokens(long vocab) {
        if (layout == Layout.B9222) {
            return new int[0];
        }
        Function function = library.getFunction("llama_vocab_get_suppress_tokens");
        int[] count = {0};
        Pointer tokens = function.invokePointer(new Object[] {vocab, count});
        return count[0] == 0 ? new int[0] : tokens.getIntArray(0, count[0]);
    }
}
