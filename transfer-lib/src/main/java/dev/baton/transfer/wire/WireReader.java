package dev.baton.transfer.wire;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads a peer's bytes. Anything malformed is a {@code PROTOCOL} error, and no length is believed before it is checked. */
public final class WireReader {
    private final ByteBuffer in;

    public WireReader(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    public static TransferException malformed(String what) {
        return new TransferException(
                Kind.PROTOCOL, "The peer sent " + what, "Check that both sides run the same version of Baton.");
    }

    public int getByte() {
        return need(Byte.BYTES).get();
    }

    public int getInt() {
        return need(Integer.BYTES).getInt();
    }

    public long getLong() {
        return need(Long.BYTES).getLong();
    }

    public byte[] getBytes() {
        int length = getInt();
        need(length);
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    /** Control characters become spaces, since a peer's text ends up in logs. */
    public String getText() {
        return new String(getBytes(), StandardCharsets.UTF_8).replaceAll("\\p{Cntrl}", " ");
    }

    public <E extends Enum<E>> E getEnum(Class<E> type) {
        try {
            return Enum.valueOf(type, getText());
        } catch (IllegalArgumentException e) {
            throw malformed("an unknown " + type.getSimpleName());
        }
    }

    /** Returns its argument, once sure that nothing follows it. */
    public <T> T whole(T decoded) {
        if (in.hasRemaining()) {
            throw malformed("a frame with " + in.remaining() + " bytes too many");
        }
        return decoded;
    }

    private ByteBuffer need(int bytes) {
        if (bytes < 0 || bytes > in.remaining()) {
            throw malformed("a truncated frame");
        }
        return in;
    }
}
