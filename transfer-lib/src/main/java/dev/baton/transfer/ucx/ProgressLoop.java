package dev.baton.transfer.ucx;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.ucx.binding.Progress;
import dev.baton.transfer.ucx.binding.UcpWorker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The thread that owns a worker from its connection to its end. */
final class ProgressLoop implements AutoCloseable {
    /** The next message of a burst comes sooner than a sleep and a wake-up would take. */
    private static final long LINGER_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
    /** UCX will not sleep while a send waits for room in shared memory, since nothing would wake it. */
    private static final long BACKOFF_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    private static final int BUSY_SLEEP_MILLIS = 10;
    private static final int IDLE_SLEEP_MILLIS = 1000;

    /** AWS EFA's transport raises no events, and UCX lets a worker go to sleep on it all the same. */
    private static final String WITHOUT_EVENTS = "srd/";
    /** Without events, the worker is looked at after every nap for this long since its last work. */
    private static final long ALERT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
    private static final int POLLING_SLEEP_MILLIS = 1;

    /** One half of a link. Its methods run on the loop's thread. */
    interface Side extends UcpWorker.Receiver {
        /** Sends what has become ready, and says whether there was any. */
        boolean step();

        /** The worker is closed, and touches no memory any more. */
        void ended(TransferException reason);
    }

    private final Progress worker;
    private final boolean polling;
    private final Side side;
    private final Thread thread;
    private volatile boolean closing;

    private ProgressLoop(Progress worker, Side side) {
        this.worker = worker;
        // By what UCX has and not by what it chose, since the peer chooses the way here.
        polling = worker.resources().stream().anyMatch(resource -> resource.startsWith(WITHOUT_EVENTS));
        this.side = side;
        thread = Threads.create("ucx-progress", this::run);
    }

    /** Owns the worker if it returns. */
    static ProgressLoop start(UcpWorker worker, byte[] peerAddress, Side side) {
        if (peerAddress.length == 0) {
            throw new TransferException(Kind.PROTOCOL, "The peer sent no UCX address");
        }
        worker.connect(peerAddress, side);
        return start(worker, side);
    }

    static ProgressLoop start(Progress worker, Side side) {
        var loop = new ProgressLoop(worker, side);
        loop.thread.start();
        return loop;
    }

    @Override
    public void close() {
        closing = true;
        worker.wake();
        Threads.join(thread);
    }

    static TransferException closedFailure() {
        return new TransferException(Kind.LINK_FAILED, "The UCX link was closed");
    }

    private void run() {
        TransferException reason = closedFailure();
        try {
            serve();
        } catch (RuntimeException failure) {
            reason = TransferException.from(failure, Kind.LINK_FAILED);
        } finally {
            worker.close();
            side.ended(reason);
        }
    }

    private void serve() {
        long lastWork = System.nanoTime();
        int refusals = 0;
        while (!closing) {
            boolean sent = side.step();
            if (worker.progress() || sent) {
                lastWork = System.nanoTime();
                refusals = 0;
            } else if (System.nanoTime() - lastWork < LINGER_NANOS) {
                Thread.onSpinWait();
            } else if (polling && System.nanoTime() - lastWork < ALERT_NANOS) {
                LockSupport.parkNanos(NAP_NANOS);
            } else if (worker.sleep(sleepMillis())) {
                refusals = 0;
            } else if (++refusals > 2) {
                LockSupport.parkNanos(BACKOFF_NANOS);
            }
        }
    }

    private int sleepMillis() {
        if (polling) {
            return POLLING_SLEEP_MILLIS;
        }
        return worker.hasRequests() ? BUSY_SLEEP_MILLIS : IDLE_SLEEP_MILLIS;
    }
}
