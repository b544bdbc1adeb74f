package dev.baton.transfer.channel;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Bounds the wait for a receiver that is alive, so that its connection stays up, but does not answer. */
final class Patience {
    /** More than one, since reserving gigabytes of shared memory takes seconds. */
    private static final int TIMEOUTS_PER_ANSWER = 4;

    private Patience() {}

    /** Dependents of a successful answer still run on the thread that gave it. */
    static <T> CompletableFuture<T> limit(CompletableFuture<T> answer, TransferConfig config) {
        long millis = config.peerTimeout().toMillis() * TIMEOUTS_PER_ANSWER;
        return answer.orTimeout(millis, TimeUnit.MILLISECONDS).exceptionally(error -> {
            throw error instanceof TimeoutException
                    ? new TransferException(
                            Kind.PEER_LOST,
                            "The receiver did not answer within " + millis + " ms",
                            "Check that the address is a block listener's, and that its handler does not block.")
                    : TransferException.from(error, Kind.PEER_LOST);
        });
    }
}
