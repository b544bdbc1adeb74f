package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;

/**
 * What the two ends of a channel say to each other, as the engine's notifications: a type byte, then the components.
 * An area is memory at the receiver for one transport: a ring, or room for a single block that is larger than one.
 *
 * <pre>
 * sender                     receiver
 * Open               ----&gt;   Sizes
 * Allocate(area)     ----&gt;   Allocated or Refused
 * a write, then Block ---&gt;   Credit, once the block is closed
 * Release(area)      ----&gt;
 * </pre>
 */
sealed interface Message {
    int VERSION = 1;

    WireWriter write(WireWriter out);

    default byte[] encode() {
        return write(new WireWriter()).toBytes();
    }

    static Message decode(byte[] bytes) {
        var in = new WireReader(bytes);
        int type = in.getByte();
        return in.whole(
                switch (type) {
                    case 1 -> new Open(in.getInt());
                    case 2 -> new Sizes(in.getLong(), in.getInt(), in.getLong());
                    case 3 -> new Allocate(in.getLong(), in.getEnum(Transport.class), in.getLong());
                    case 4 -> new Allocated(in.getLong(), RegionDescriptor.fromBytes(in.getBytes()));
                    case 5 -> new Refused(in.getLong(), in.getEnum(Kind.class), in.getText(), in.getText());
                    case 6 -> new Block(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getBytes());
                    case 7 -> new Credit(in.getLong());
                    case 8 -> new Release(in.getLong());
                    default -> throw WireReader.malformed("a channel message of unknown type " + type);
                });
    }

    record Open(int version) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(1).putInt(version);
        }
    }

    record Sizes(long slotBytes, int slots, long maxBlockBytes) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(2).putLong(slotBytes).putInt(slots).putLong(maxBlockBytes);
        }
    }

    record Allocate(long area, Transport transport, long size) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(3).putLong(area).putEnum(transport).putLong(size);
        }
    }

    record Allocated(long area, RegionDescriptor region) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(4).putLong(area).putBytes(region.toBytes());
        }
    }

    /** Area 0 refuses the whole channel. */
    record Refused(long area, Kind kind, String reason, String remedy) implements Message {
        TransferException toException() {
            return new TransferException(kind, "The receiver refused: " + reason, remedy);
        }

        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(5).putLong(area).putEnum(kind).putText(reason).putText(remedy);
        }
    }

    record Block(long sequence, long area, long offset, long size, byte[] header) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(6)
                    .putLong(sequence)
                    .putLong(area)
                    .putLong(offset)
                    .putLong(size)
                    .putBytes(header);
        }
    }

    record Credit(long sequence) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(7).putLong(sequence);
        }
    }

    record Release(long area) implements Message {
        @Override
        public WireWriter write(WireWriter out) {
            return out.putByte(8).putLong(area);
        }
    }
}
