package dev.baton.transfer.rdma;

import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import java.util.concurrent.CompletableFuture;

/** An operation under way. It is cut into slices only as lanes have room, so its size costs no memory. */
final class Transfer {
    /** What one work request copies. */
    record Slice(Transfer transfer, long localAddress, int localKey, long remoteAddress, int remoteKey, int length) {}

    final CompletableFuture<Void> done = new CompletableFuture<>();

    private final Operation operation;
    private final Keys localKeys;
    private final Keys remoteKeys;
    private int rangeIndex;
    private long rangeOffset;
    private int outstanding;

    Transfer(Operation operation, Keys localKeys, Keys remoteKeys) {
        this.operation = operation;
        this.localKeys = localKeys;
        this.remoteKeys = remoteKeys;
    }

    boolean isRead() {
        return operation.direction() == Direction.READ;
    }

    boolean isFullyCut() {
        return rangeIndex == operation.ranges().size();
    }

    /** The next slice, which ends where its range ends or either side's key does. */
    Slice cut(int localNic, int remoteNic, int maxLength) {
        Range range = operation.ranges().get(rangeIndex);
        long local = range.localOffset() + rangeOffset;
        long remote = range.remoteOffset() + rangeOffset;
        long reach = Math.min(localKeys.reach(local), remoteKeys.reach(remote));
        int length = (int) Math.min(Math.min(maxLength, reach), range.length() - rangeOffset);
        rangeOffset += length;
        if (rangeOffset == range.length()) {
            rangeIndex++;
            rangeOffset = 0;
        }
        outstanding++;
        return new Slice(
                this,
                operation.local().address() + local,
                localKeys.at(localNic, local),
                operation.remote().address() + remote,
                remoteKeys.at(remoteNic, remote),
                length);
    }

    /** Records that a slice has arrived, and says whether it was the last. */
    boolean sliceArrived() {
        return --outstanding == 0 && isFullyCut();
    }
}
