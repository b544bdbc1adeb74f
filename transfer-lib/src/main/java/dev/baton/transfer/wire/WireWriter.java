package dev.baton.transfer.wire;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/** Builds what {@link WireReader} reads: big-endian numbers, and arrays and text behind an int length. */
public final class WireWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public WireWriter putByte(int value) {
        out.write(value);
        return this;
    }

    public WireWriter putInt(int value) {
        return putByte(value >> 24).putByte(value >> 16).putByte(value >> 8).putByte(value);
    }

    public WireWriter putLong(long value) {
        return putInt((int) (value >> 32)).putInt((int) value);
    }

    public WireWriter putBytes(byte[] value) {
        putInt(value.length);
        out.writeBytes(value);
        return this;
    }

    public WireWriter putText(String value) {
        return putBytes(value.getBytes(StandardCharsets.UTF_8));
    }

    /** By name, so that adding or reordering constants does not change the protocol. */
    public WireWriter putEnum(Enum<?> value) {
        return putText(value.name());
    }

    public byte[] toBytes() {
        return out.toByteArray();
    }
}
