package dev.baton.transfer.ucx;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.util.List;

/**
 * The header of an active message: five 64-bit words, little-endian on every machine that we run on.
 *
 * <pre>
 * | version, type | piece | region | offset | length |
 *
 * initiator                  target
 * HELLO            ---->     DONE
 * WRITE + bytes    ---->     DONE once they are in the region, or REFUSED
 * READ             ---->     DATA + bytes, then DONE; or REFUSED
 * </pre>
 *
 * A read needs its DONE because the initiator may fetch the bytes without the target's help: DONE says that the region
 * was still there when it did.
 */
record Frame(Type type, long piece, long region, long offset, long length) {
    /** The most pieces that an initiator leaves unanswered. */
    static final int WINDOW = 64;

    private static final long VERSION = 1L << 32;
    private static final List<Type> TYPES = List.of(Type.values());

    enum Type {
        HELLO,
        WRITE,
        READ,
        DATA,
        DONE,
        REFUSED
    }

    Frame reply(Type reply) {
        return new Frame(reply, piece, region, offset, length);
    }

    long[] encode() {
        return new long[] {VERSION + TYPES.indexOf(type), piece, region, offset, length};
    }

    static Frame decode(long[] words) {
        long type = words[0] - VERSION;
        if (type < 0 || type >= TYPES.size()) {
            throw new TransferException(Kind.PROTOCOL, "Unknown UCX message type " + Long.toHexString(words[0]));
        }
        return new Frame(TYPES.get((int) type), words[1], words[2], words[3], words[4]);
    }

    TransferException unexpected() {
        return new TransferException(Kind.PROTOCOL, "Unexpected UCX message " + type + " of " + length + " bytes");
    }
}
