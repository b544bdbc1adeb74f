package dev.baton.engine.binding;

import com.sun.jna.StringArray;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes a GGUF through ggml, a row of weights at a time. The library must be loaded. */
public final class GgufWriter implements AutoCloseable {
    static final int GGML_F32 = 0;
    static final int GGML_Q8_0 = 8;
    static final int GGUF_INT32 = 5;
    private static final int Q8_0_BLOCK = 32;

    /** The source of a tensor's values, asked for each row in order. */
    @FunctionalInterface
    public interface Rows {
        void fill(int row, float[] values) throws IOException;
    }

    private record Tensor(int type, int columns, int rows, Rows source) {}

    private final long gguf = GgmlApi.gguf_init_empty();
    private final List<Tensor> tensors = new ArrayList<>();

    public void put(String key, int value) {
        GgmlApi.gguf_set_val_u32(gguf, CValues.string(key), value);
    }

    public void put(String key, float value) {
        GgmlApi.gguf_set_val_f32(gguf, CValues.string(key), value);
    }

    public void put(String key, boolean value) {
        GgmlApi.gguf_set_val_bool(gguf, CValues.string(key), CValues.bool(value));
    }

    public void put(String key, String value) {
        GgmlApi.gguf_set_val_str(gguf, CValues.string(key), CValues.string(value));
    }

    public void put(String key, int[] values) {
        GgmlApi.gguf_set_arr_data(gguf, CValues.string(key), GGUF_INT32, values, values.length);
    }

    public void put(String key, List<String> values) {
        var strings = new StringArray(values.toArray(String[]::new), "UTF-8");
        try {
            GgmlApi.gguf_set_arr_str(gguf, CValues.string(key), strings, values.size());
        } finally {
            Reference.reachabilityFence(strings);
        }
    }

    /** To quantize is to store Q8_0; vectors, and rows that are not whole blocks, stay 32-bit floats. */
    public void addTensor(String name, int columns, int rows, boolean quantize, Rows source) {
        int type = quantize && rows > 1 && columns % Q8_0_BLOCK == 0 ? GGML_Q8_0 : GGML_F32;
        var params = new GgmlApi.InitParams();
        params.size = GgmlApi.ggml_tensor_overhead();
        long context = GgmlApi.ggml_init(params);
        long tensor = GgmlApi.ggml_new_tensor_2d(context, type, columns, rows);
        GgmlApi.ggml_set_name(tensor, CValues.string(name));
        GgmlApi.gguf_add_tensor(gguf, tensor);
        GgmlApi.ggml_free(context);
        tensors.add(new Tensor(type, columns, rows, source));
    }

    public void write(Path file) throws IOException {
        byte[] header = new byte[Math.toIntExact(GgmlApi.gguf_get_meta_size(gguf))];
        GgmlApi.gguf_get_meta_data(gguf, header);
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
            out.write(header);
            for (Tensor tensor : tensors) {
                write(tensor, out);
            }
        }
    }

    private void write(Tensor tensor, OutputStream out) throws IOException {
        float[] values = new float[tensor.columns()];
        byte[] stored = new byte[(int) GgmlApi.ggml_row_size(tensor.type(), tensor.columns())];
        for (int row = 0; row < tensor.rows(); row++) {
            tensor.source().fill(row, values);
            GgmlApi.ggml_quantize_chunk(tensor.type(), values, stored, 0, 1, tensor.columns(), 0);
            out.write(stored);
        }
        long size = (long) stored.length * tensor.rows();
        out.write(new byte[(int) Math.floorMod(-size, GgmlApi.gguf_get_alignment(gguf))]);
    }

    @Override
    public void close() {
        GgmlApi.gguf_free(gguf);
    }
}
