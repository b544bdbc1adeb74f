package dev.baton.transfer.rdma.binding;

import com.sun.jna.Native;
import dev.baton.transfer.binding.HostMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Zeroed native memory for the length of one call: a struct, or an array of them. */
final class Struct implements AutoCloseable {
    private final long address;
    private final ByteBuffer bytes;

    Struct(int size) {
        address = Posix.calloc(1, size);
        if (address == 0) {
            throw new VerbsException("calloc", VerbsException.ENOMEM);
        }
        bytes = view(address, size);
    }

    /** A member of a struct that the library owns. */
    static long read(long struct, Field field) {
        return get(view(struct, field.offset + field.width), 0, field);
    }

    long address() {
        return address;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    /** Members of one and two bytes are unsigned. */
    int getInt(Field field) {
        return (int) get(0, field);
    }

    long get(int start, Field field) {
        return get(bytes, start, field);
    }

    void set(Field field, long value) {
        set(0, field, value);
    }

    void set(int start, Field field, long value) {
        int at = start + field.offset;
        switch (field.width) {
            case 1 -> bytes.put(at, (byte) value);
            case 2 -> bytes.putShort(at, (short) value);
            case 4 -> bytes.putInt(at, (int) value);
            default -> bytes.putLong(at, value);
        }
    }

    @Override
    public void close() {
        Native.free(address);
    }

    private static long get(ByteBuffer bytes, int start, Field field) {
        int at = start + field.offset;
        return switch (field.width) {
            case 1 -> Byte.toUnsignedLong(bytes.get(at));
            case 2 -> Short.toUnsignedLong(bytes.getShort(at));
            case 4 -> Integer.toUnsignedLong(bytes.getInt(at));
            default -> bytes.getLong(at);
        };
    }

    private static ByteBuffer view(long address, int size) {
        return HostMemory.view(address, size).order(ByteOrder.nativeOrder());
    }
}
