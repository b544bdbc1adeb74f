package dev.baton.transfer.tcp;

import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.wire.WireReader;
import java.nio.ByteBuffer;

/**
 * The head of an operation on a lane. Operations are answered in order.
 *
 * <pre>
 * request  | write 1, read 2: int | ranges: int | region: long | (offset: long, length: long)... | a write's bytes |
 * answer   | done 1, refused 2: int | a read's bytes, unless refused |
 * </pre>
 */
record LaneRequest(Direction direction, int ranges, long region) {
    static final int HEAD_BYTES = 16;
    static final int RANGE_BYTES = 16;
    static final int MAX_BYTES = HEAD_BYTES + Operation.MAX_RANGES * RANGE_BYTES;
    static final int DONE = 1;
    static final int REFUSED = 2;

    static ByteBuffer encode(Operation operation, ByteBuffer into) {
        into.clear().putInt(operation.direction() == Direction.WRITE ? 1 : 2);
        into.putInt(operation.ranges().size()).putLong(operation.remote().id());
        for (Range range : operation.ranges()) {
            into.putLong(range.remoteOffset()).putLong(range.length());
        }
        return into.flip();
    }

    static LaneRequest decode(ByteBuffer head) {
        int code = head.getInt(0);
        int ranges = head.getInt(4);
        if ((code != 1 && code != 2) || ranges < 1 || ranges > Operation.MAX_RANGES) {
            throw WireReader.malformed("operation " + code + " with " + ranges + " ranges");
        }
        return new LaneRequest(code == 1 ? Direction.WRITE : Direction.READ, ranges, head.getLong(8));
    }

    static long offset(ByteBuffer request, int range) {
        return request.getLong(HEAD_BYTES + range * RANGE_BYTES);
    }

    static long length(ByteBuffer request, int range) {
        return request.getLong(HEAD_BYTES + range * RANGE_BYTES + Long.BYTES);
    }
}
