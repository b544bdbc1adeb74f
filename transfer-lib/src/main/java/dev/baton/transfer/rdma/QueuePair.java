package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Gid;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Path;
import dev.baton.transfer.rdma.binding.Verbs.WorkRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One end of a reliable connection. Its owner closes it once. */
final class QueuePair implements AutoCloseable {
    /** Not 7, which Soft-RoCE takes to mean for ever. */
    private static final int RETRIES = 6;

    private static final int MIN_ACK_TIMEOUT = 14; // 67 ms
    private static final int MAX_ACK_TIMEOUT = 18; // 1.07 s
    private static final long ACK_UNIT_NANOS = 4096;

    private final Rail rail;
    private final Verbs verbs;
    private final long handle;
    /** Random, so that a late packet for an earlier pair with this number is out of sequence. */
    private final int sequence = ThreadLocalRandom.current().nextInt(1 << 24);

    private QueuePair(Rail rail, long completionQueue, int sendDepth, boolean target) {
        this.rail = rail;
        verbs = rail.nic().verbs;
        handle = verbs.createQueuePair(rail.nic().domain, completionQueue, sendDepth);
        try {
            verbs.toInit(handle, rail.port().number(), target);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    static QueuePair initiator(Rail rail, long completionQueue) {
        return new QueuePair(rail, completionQueue, rail.nic().sendDepth(), false);
    }

    static QueuePair target(Rail rail) {
        return new QueuePair(rail, rail.nic().idleQueue, 1, true);
    }

    /** The longest wait for an acknowledgement with which the device gives up within half the peer timeout. */
    static int ackTimeout(Duration peerTimeout) {
        int exponent = MAX_ACK_TIMEOUT;
        while (exponent > MIN_ACK_TIMEOUT && (RETRIES + 1) * (ACK_UNIT_NANOS << exponent) > peerTimeout.toNanos() / 2) {
            exponent--;
        }
        return exponent;
    }

    Endpoint endpoint(int lane, int responderDepth) {
        return new Endpoint(
                lane,
                rail.nic().index,
                rail.gid(),
                rail.port().lid(),
                rail.port().mtu(),
                verbs.queuePairNumber(handle),
                sequence,
                (int) Math.min(Integer.MAX_VALUE, rail.port().maxMessage()),
                responderDepth);
    }

    void connect(Endpoint peer, int responderDepth, int initiatorDepth, Duration peerTimeout) {
        Gid own = rail.gid();
        var path = new Path(
                rail.port().number(),
                own.index(),
                rail.port().needsGlobalRoute() || own.prefix() != peer.gid().prefix(),
                peer.gid(),
                peer.lid(),
                Math.min(rail.port().mtu(), peer.mtu()), // unequal ones would connect, and then fail on data
                peer.queuePair(),
                peer.sequence(),
                rail.nic().priority);
        verbs.toReadyToReceive(handle, path, responderDepth);
        verbs.toReadyToSend(handle, sequence, ackTimeout(peerTimeout), RETRIES, initiatorDepth);
    }

    void post(List<WorkRequest> chain) {
        verbs.post(handle, chain);
    }

    @Override
    public void close() {
        verbs.destroyQueuePair(handle);
    }
}
