package dev.baton.engine.source;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A vector or matrix of floats in an open safetensors file. */
record Safetensor(FileChannel file, long offset, String type, int rows, int columns) {
    private static final int MAX_HEADER_BYTES = 16 << 20;
    private static final int MAX_SIDE = 1 << 22;
    private static final Map<String, Integer> BYTES_PER_VALUE = Map.of("F32", 4, "F16", 2, "BF16", 2);

    /** The file's tensors by name. It starts with the length of a JSON header, and the values follow that. */
    static Map<String, Safetensor> index(FileChannel file) throws IOException {
        long headerBytes = read(file, 0, Long.BYTES).getLong();
        if (headerBytes < 0 || headerBytes > MAX_HEADER_BYTES) {
            throw new IOException("it is not a safetensors file");
        }
        JsonNode header = JsonMapper.shared()
                .readTree(read(file, Long.BYTES, (int) headerBytes).array());
        var tensors = new TreeMap<String, Safetensor>();
        for (Map.Entry<String, JsonNode> entry : header.properties()) {
            if (!entry.getKey().equals("__metadata__")) {
                tensors.put(entry.getKey(), describe(file, Long.BYTES + headerBytes, entry.getKey(), entry.getValue()));
            }
        }
        return tensors;
    }

    private static Safetensor describe(FileChannel file, long data, String name, JsonNode entry) throws IOException {
        JsonNode shape = entry.path("shape");
        String type = entry.path("dtype").asString("");
        int rows = shape.size() == 2 ? shape.path(0).asInt(0) : 1;
        int columns = shape.path(shape.size() - 1).asInt(0);
        long start = entry.path("data_offsets").path(0).asLong(-1);
        long end = entry.path("data_offsets").path(1).asLong(-1);
        boolean valid = shape.size() <= 2
                && Math.min(rows, columns) > 0
                && Math.max(rows, columns) <= MAX_SIDE
                && start >= 0
                && BYTES_PER_VALUE.containsKey(type)
                && end - start == (long) rows * columns * BYTES_PER_VALUE.get(type);
        if (!valid) {
            throw new IOException("the tensor " + name + " is not a vector or matrix of F32, F16 or BF16");
        }
        return new Safetensor(file, data + start, type, rows, columns);
    }

    void readRow(int row, float[] values) throws IOException {
        int rowBytes = columns * BYTES_PER_VALUE.getOrDefault(type, 0);
        ByteBuffer bytes = read(file, offset + (long) row * rowBytes, rowBytes);
        if (type.equals("F32")) {
            bytes.asFloatBuffer().get(values);
            return;
        }
        short[] halves = new short[columns];
        bytes.asShortBuffer().get(halves);
        boolean brain = type.equals("BF16");
        for (int i = 0; i < columns; i++) {
            values[i] = brain ? Float.intBitsToFloat(halves[i] << 16) : fromHalf(halves[i]);
        }
    }

    /** Moves exponent and fraction to a float's places; the factor corrects the exponent's bias, subnormals too. */
    private static float fromHalf(short half) {
        return Float.intBitsToFloat((half & 0x8000) << 16 | (half & 0x7FFF) << 13) * 0x1p112f;
    }

    private static ByteBuffer read(FileChannel file, long position, int size) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.hasRemaining()) {
            if (file.read(bytes, position + bytes.position()) < 0) {
                throw new EOFException("the safetensors file is cut short");
            }
        }
        return bytes.flip();
    }
}
