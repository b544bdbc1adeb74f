package dev.baton.transfer.wire;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Memory;

/**
 * One message on a control connection. A request carries a call number, which its {@link Reply} repeats.
 *
 * <pre>
 * | length: int | type: byte | the record's components, in order |
 * </pre>
 */
public sealed interface Frame {
    /** The most that may follow the length. */
    int MAX_BYTES = 128 * 1024;

    /** Writes everything after the length. */
    WireWriter write(WireWriter out);

    default byte[] encode() {
        return write(new WireWriter()).toBytes();
    }

    static Frame decode(byte[] bytes) {
        var in = new WireReader(bytes);
        int type = in.getByte();
        return in.whole(
                switch (type) {
                    case 1 -> new Challenge(in.getBytes());
                    case 2 -> new Hello(in.getBytes(), in.getBytes(), in.getBytes());
                    case 3 -> new Ping();
                    case 4 -> new Notification(in.getBytes());
                    case 5 -> new OpenLink(in.getLong(), in.getEnum(Transport.class), in.getBytes());
                    case 6 -> new LinkOpened(in.getLong(), in.getBytes(), in.getLong());
                    case 7 -> new CloseLink(in.getLong());
                    case 8 -> new Resolve(in.getLong(), in.getLong(), in.getLong());
                    case 9 -> new Resolved(in.getLong(), readMemory(in), in.getBytes());
                    case 10 -> new Revoke(in.getLong(), in.getLong());
                    case 11 -> new Revoked(in.getLong());
                    case 12 -> new Refusal(in.getLong(), in.getEnum(Kind.class), in.getText(), in.getText());
                    default -> throw WireReader.malformed("a frame of unknown type " + type);
                });
    }

    private static Memory readMemory(WireReader in) {
        return new Memory(in.getLong(), in.getLong(), in.getLong(), in.getEnum(MemoryKind.class), in.getInt());
    }

    /** The answer to a request. */
    sealed interface Reply extends Frame {
        long call();
    }

    record Challenge(byte[] nonce) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(1).putBytes(nonce);
        }
    }

    record Hello(byte[] nonce, byte[] identity, byte[] proof) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(2).putBytes(nonce).putBytes(identity).putBytes(proof);
        }
    }

    record Ping() implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(3);
        }
    }

    record Notification(byte[] message) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(4).putBytes(message);
        }
    }

    /** The call number becomes the link's id. */
    record OpenLink(long call, Transport transport, byte[] offer) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(5).putLong(call).putEnum(transport).putBytes(offer);
        }
    }

    /** Names a scratch region for the initiator to prove the link on, or 0. */
    record LinkOpened(long call, byte[] answer, long probeRegion) implements Reply {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(6).putLong(call).putBytes(answer).putLong(probeRegion);
        }
    }

    record CloseLink(long link) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(7).putLong(link);
        }
    }

    record Resolve(long call, long link, long region) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(8).putLong(call).putLong(link).putLong(region);
        }
    }

    record Resolved(long call, Memory memory, byte[] key) implements Reply {
        @Override
        public WireWriter write(WireWriter out) {
            out.putByte(9).putLong(call).putLong(memory.id()).putLong(memory.address());
            return out.putLong(memory.size())
                    .putEnum(memory.kind())
                    .putInt(memory.device())
                    .putBytes(key);
        }
    }

    /** Asks an initiator to finish with a region and let go of it. */
    record Revoke(long call, long region) implements Frame {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(10).putLong(call).putLong(region);
        }
    }

    record Revoked(long call) implements Reply {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(11).putLong(call);
        }
    }

    record Refusal(long call, Kind kind, String reason, String remedy) implements Reply {
        public Refusal(long call, TransferException failure) {
            this(call, failure.kind(), failure.reason(), failure.remedy());
        }

        public TransferException toException() {
            return new TransferException(kind, "The peer refused: " + reason, remedy);
        }

        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(12).putLong(call).putEnum(kind).putText(reason).putText(remedy);
        }
    }
}
