package dev.baton.transfer.ucx.binding;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;

/** A zeroed native struct that lives until it is closed. */
final class Struct implements AutoCloseable {
    private final Memory memory;

    Struct() {
        this(UcpLayout.STRUCT_BYTES);
    }

    Struct(int bytes) {
        memory = new Memory(bytes);
        memory.clear();
    }

    Struct putInt(int offset, int value) {
        memory.setInt(offset, value);
        return this;
    }

    Struct putLong(int offset, long value) {
        memory.setLong(offset, value);
        return this;
    }

    Struct put(long[] words) {
        memory.write(0, words, 0, words.length);
        return this;
    }

    Struct put(byte[] bytes) {
        memory.write(0, bytes, 0, bytes.length);
        return this;
    }

    long address() {
        return Pointer.nativeValue(memory);
    }

    @Override
    public void close() {
        memory.close();
    }
}
