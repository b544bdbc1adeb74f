package dev.baton.worker.blocks;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What travels with the KV state of the positions from {@code from} up to {@code to}. Big-endian:
 *
 * <pre>
 *  0         4        12      16     20   24                           36           52       56
 *  | version | ticket | epoch | from | to | reused: memory, peer, disk | token hash | CRC32C |
 * </pre>
 *
 * <p>The checksum covers the fields before it, then the payload. A sealed block has {@link BlockCipher}'s tags instead.
 *
 * @param reusedTokens how long a prefix the sender took from its cache
 * @param tokenHash names the tokens before {@code to}, the model and the cache salt
 */
public record BlockHeader(long ticket, int epoch, int from, int to, CachedTokens reusedTokens, BlockHash tokenHash) {
    /** All but the checksum. */
    static final int FIELD_BYTES = 52;

    private static final int VERSION = 2;
    private static final int BYTES = FIELD_BYTES + Integer.BYTES;

    /** The header's bytes, for a payload that is the first {@code size} bytes of these buffers. */
    public byte[] withChecksum(List<ByteBuffer> payload, long size) {
        ByteBuffer header = write(ByteBuffer.allocate(BYTES));
        return header.putInt(checksum(header.array(), payload, size)).array();
    }

    ByteBuffer write(ByteBuffer out) {
        return out.putInt(VERSION)
                .putLong(ticket)
                .putInt(epoch)
                .putInt(from)
                .putInt(to)
                .putInt(reusedTokens.memory())
                .putInt(reusedTokens.peer())
                .putInt(reusedTokens.disk())
                .putLong(tokenHash.high())
                .putLong(tokenHash.low());
    }

    /** Null when the bytes are no header of this version. The fields are not to be trusted until {@link #isIntact}. */
    public static @Nullable BlockHeader parse(byte[] bytes) {
        return bytes.length == BYTES ? read(ByteBuffer.wrap(bytes)) : null;
    }

    static @Nullable BlockHeader read(ByteBuffer in) {
        if (in.getInt() != VERSION) {
            return null;
        }
        return new BlockHeader(
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                new CachedTokens(in.getInt(), in.getInt(), in.getInt()),
                new BlockHash(in.getLong(), in.getLong()));
    }

    public static boolean isIntact(byte[] header, List<ByteBuffer> payload) {
        return header.length == BYTES
                && ByteBuffer.wrap(header).getInt(FIELD_BYTES) == checksum(header, payload, Long.MAX_VALUE);
    }

    private static int checksum(byte[] header, List<ByteBuffer> payload, long size) {
        var crc = new CRC32C();
        crc.update(header, 0, FIELD_BYTES);
        long left = size;
        for (ByteBuffer part : payload) {
            int count = (int) Math.min(left, part.remaining());
            crc.update(part.slice(part.position(), count));
            left -= count;
        }
        return (int) crc.getValue();
    }
}
