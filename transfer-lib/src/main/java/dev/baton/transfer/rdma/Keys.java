package dev.baton.transfer.rdma;

import dev.baton.transfer.spi.Attachment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * The local or remote keys of one region, which is registered on every device in pieces of equal size. On the wire,
 * big-endian: {@code piece size u64 | a key u32 for each piece on the first device, then on the second...}
 *
 * @param keys by device, then by piece
 */
record Keys(long pieceSize, int[][] keys) implements Attachment {
    static long pieces(long regionSize, long pieceSize) {
        return (regionSize - 1) / pieceSize + 1;
    }

    /** Takes the keys of the first so many devices. */
    static Keys decode(byte[] bytes, long regionSize, int nics) {
        try {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            long pieceSize = in.getLong();
            if (pieceSize <= 0 || regionSize <= 0 || pieces(regionSize, pieceSize) > in.remaining() / Integer.BYTES) {
                throw Endpoint.malformed();
            }
            var keys = new int[nics][];
            var words = in.asIntBuffer();
            for (int nic = 0; nic < nics; nic++) {
                keys[nic] = new int[(int) pieces(regionSize, pieceSize)];
                words.get(keys[nic]);
            }
            return new Keys(pieceSize, keys);
        } catch (BufferUnderflowException e) {
            throw Endpoint.malformed();
        }
    }

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES + keys.length * keys[0].length * Integer.BYTES);
        var words = out.putLong(pieceSize).asIntBuffer();
        for (int[] ofNic : keys) {
            words.put(ofNic);
        }
        return out.array();
    }

    int at(int nic, long offset) {
        return keys[nic][(int) (offset / pieceSize)];
    }

    /** How far the key at this offset reaches. */
    long reach(long offset) {
        return pieceSize - offset % pieceSize;
    }

    /** Knowing a peer's keys holds nothing open. */
    @Override
    public void close() {}
}
