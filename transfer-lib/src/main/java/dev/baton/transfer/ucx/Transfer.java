package dev.baton.transfer.ucx;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.spi.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One operation, cut into the pieces that each travel as one message. */
final class Transfer {
    /** With the window, this bounds the copying that closing a link has to wait for. */
    static final long MAX_PIECE_BYTES = 4L << 20;

    private final Operation operation;
    private final List<Operation.Range> ranges;
    private final CompletableFuture<Void> future = new CompletableFuture<>();
    private int range;
    private long takenFromRange;
    private int unfinished;
    private boolean refused;

    Transfer(Operation operation) {
        this.operation = operation;
        ranges = operation.mergedRanges();
    }

    CompletableFuture<Void> future() {
        return future;
    }

    boolean hasNext() {
        return !refused && range < ranges.size();
    }

    Piece next(long id) {
        Operation.Range current = ranges.get(range);
        long length = Math.min(MAX_PIECE_BYTES, current.length() - takenFromRange);
        var request = new Frame(
                operation.direction() == Operation.Direction.WRITE ? Frame.Type.WRITE : Frame.Type.READ,
                id,
                operation.remote().id(),
                current.remoteOffset() + takenFromRange,
                length);
        var piece = new Piece(request, operation.local().address() + current.localOffset() + takenFromRange);
        takenFromRange += length;
        if (takenFromRange == current.length()) {
            range++;
            takenFromRange = 0;
        }
        unfinished++;
        return piece;
    }

    /** Finished when its request has left, its answer has come and, for a read, its bytes are in place. */
    final class Piece {
        final Frame request;
        final long localAddress;
        private int awaited;

        private Piece(Frame request, long localAddress) {
            this.request = request;
            this.localAddress = localAddress;
            awaited = request.type() == Frame.Type.READ ? 3 : 2;
        }

        Transfer transfer() {
            return Transfer.this;
        }

        /** Call {@link #advance} as well, since this is also the answer. */
        void refuse() {
            refused = true;
            if (request.type() == Frame.Type.READ) {
                awaited--;
            }
        }

        /** Counts one of the events above, and says whether it was the last. */
        boolean advance() {
            if (--awaited > 0) {
                return false;
            }
            if (--unfinished == 0 && refused) {
                future.completeExceptionally(new TransferException(
                        Kind.OUT_OF_BOUNDS, "The peer has no registered region that holds this range"));
            } else if (unfinished == 0 && !hasNext()) {
                future.complete(null);
            }
            return true;
        }
    }
}
