package dev.baton.engine.binding;

import java.nio.file.Path;
import java.util.OptionalLong;

/** Reads a GGUF's header without mapping its weights. */
public final class GgufFile {
    private GgufFile() {}

    /** The size that the header promises; empty if it is unreadable, with the reason in {@link NativeLog}. */
    public static OptionalLong promisedSize(Path file) {
        long gguf = GgmlApi.gguf_init_from_file(CValues.string(file.toString()), new GgmlApi.ReadParams());
        if (gguf == 0) {
            return OptionalLong.empty();
        }
        try {
            long last = GgmlApi.gguf_get_n_tensors(gguf) - 1;
            return OptionalLong.of(
                    last < 0
                            ? 0
                            : GgmlApi.gguf_get_data_offset(gguf)
                                    + GgmlApi.gguf_get_tensor_offset(gguf, last)
                                    + GgmlApi.gguf_get_tensor_size(gguf, last));
        } finally {
            GgmlApi.gguf_free(gguf);
        }
    }
}
