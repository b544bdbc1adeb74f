package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stripes operations over the lanes to one peer. The caller's thread posts what there is room for, and the completion
 * thread posts the rest. Once {@code failure} is set nobody uses a lane, so lanes are closed outside the lock.
 */
final class RdmaLink implements Link {
    private static final Logger LOG = LoggerFactory.getLogger(RdmaLink.class);

    private final List<Lane> offered;
    private final Duration peerTimeout;
    private final Set<Lane> proving = new LinkedHashSet<>();
    private final List<Lane> live = new ArrayList<>();
    private final List<String> laneErrors = new ArrayList<>();
    private final Queue<Transfer> waiting = new ArrayDeque<>();
    private final Set<Transfer> unfinished = ConcurrentHashMap.newKeySet();
    private int turn;
    private @Nullable TransferException failure;

    RdmaLink(List<Lane> lanes, Duration peerTimeout) {
        this.offered = lanes;
        this.peerTimeout = peerTimeout;
    }

    @Override
    public synchronized byte[] offer() {
        checkOpen();
        return Endpoint.encode(IntStream.range(0, offered.size())
                .mapToObj(position -> offered.get(position).endpoint(position))
                .toList());
    }

    /** Keeps the lanes on which a packet gets through: a host may well have a NIC on some other network. */
    @Override
    public void establish(byte[] answer) {
        List<Endpoint> peers = Endpoint.decode(answer);
        List<Lane> useless;
        synchronized (this) {
            checkOpen();
            // All connect before any sends: resolving an address can take a second, and a completion that arrived
            // meanwhile would keep the thread that serves every link waiting for this lock.
            peers.forEach(this::connect);
            List.copyOf(proving).forEach(this::prove);
            awaitProofs();
            checkOpen();
            proving.forEach(lane -> laneErrors.add(lane.name() + " got no answer"));
            proving.clear();
            String errors = String.join("; ", laneErrors.stream().distinct().toList());
            if (live.isEmpty()) {
                throw Failures.link(errors);
            }
            if (!errors.isEmpty()) {
                LOG.warn("Using {} of {} queue pairs: {}", live.size(), offered.size(), errors);
            }
            useless = offered.stream().filter(lane -> !live.contains(lane)).toList();
        }
        useless.forEach(Lane::close);
    }

    @Override
    public synchronized Attachment attach(Memory remote, byte[] key) {
        return Keys.decode(
                key,
                remote.size(),
                1 + live.stream().mapToInt(Lane::peerNic).max().orElse(0));
    }

    @Override
    public CompletableFuture<Void> post(Operation operation) {
        Keys localKeys = ((RdmaRegistration) operation.registration()).localKeys();
        var transfer = new Transfer(operation, localKeys, (Keys) operation.attachment());
        TransferException ended;
        synchronized (this) {
            if (failure != null) {
                return CompletableFuture.failedFuture(failure);
            }
            if (transfer.isRead() && live.stream().noneMatch(Lane::reads)) {
                return CompletableFuture.failedFuture(writeOnly());
            }
            unfinished.add(transfer);
            waiting.add(transfer);
            fillLanes();
            ended = failure;
        }
        if (ended != null) {
            tearDown(ended);
        }
        return transfer.done;
    }

    @Override
    public void close() {
        TransferException ended;
        synchronized (this) {
            if (failure == null) {
                failure = new TransferException(Kind.LINK_FAILED, "The RDMA link was closed");
            }
            ended = failure;
            notifyAll();
        }
        tearDown(ended);
    }

    private void connect(Endpoint peer) {
        if (peer.lane() >= offered.size()) {
            throw Endpoint.malformed();
        }
        Lane lane = offered.get(peer.lane());
        try {
            lane.connect(peer, peerTimeout);
            proving.add(lane);
        } catch (VerbsException e) {
            laneErrors.add(reason(lane, e));
        }
    }

    private void prove(Lane lane) {
        try {
            lane.prove(() -> onCompletion(lane));
        } catch (VerbsException e) {
            proving.remove(lane);
            laneErrors.add(reason(lane, e));
        }
    }

    /** With one lane working, the others get only half the time, so that the handshake as a whole is not late. */
    private void awaitProofs() {
        long start = System.nanoTime();
        try {
            while (!proving.isEmpty() && failure == null) {
                long left = peerTimeout.toNanos() / (live.isEmpty() ? 1 : 2) - (System.nanoTime() - start);
                if (left <= 0) {
                    return;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransferException(Kind.CLOSED, "Interrupted while connecting over RDMA");
        }
    }

    private void onCompletion(Lane lane) {
        var finished = new ArrayList<Transfer>();
        TransferException ended;
        synchronized (this) {
            if (failure != null) {
                return;
            }
            if (proving.contains(lane)) {
                collectProof(lane);
            } else if (live.contains(lane)) {
                try {
                    lane.collect(finished::add);
                    fillLanes();
                } catch (VerbsException e) {
                    failure = Failures.link(reason(lane, e));
                }
            }
            ended = failure;
        }
        for (Transfer transfer : finished) {
            transfer.done.complete(null);
            unfinished.remove(transfer);
        }
        if (ended != null) {
            tearDown(ended);
        }
    }

    private void collectProof(Lane lane) {
        try {
            if (!lane.collect(transfer -> {})) {
                return;
            }
            live.add(lane);
        } catch (VerbsException e) {
            laneErrors.add(reason(lane, e));
        }
        proving.remove(lane);
        notifyAll();
    }

    private void fillLanes() {
        while (!waiting.isEmpty()) {
            Transfer next = waiting.element();
            Lane lane = leastBusy(next.isRead());
            if (lane == null) {
                break;
            }
            lane.stageSliceOf(next);
            if (next.isFullyCut()) {
                waiting.remove();
            }
        }
        for (Lane lane : live) {
            try {
                lane.flush();
            } catch (VerbsException e) {
                // Room was reserved, so this is no full queue. Part of the chain may be running: end the link.
                failure = Failures.link(reason(lane, e));
                return;
            }
        }
    }

    /** Equals take turns, so that small operations use every NIC too. */
    private @Nullable Lane leastBusy(boolean read) {
        turn = (turn + 1) % live.size();
        Lane best = null;
        for (int i = 0; i < live.size(); i++) {
            Lane lane = live.get((turn + i) % live.size());
            if (lane.hasRoom()
                    && (!read || lane.reads())
                    && (best == null || lane.bytesInFlight() < best.bytesInFlight())) {
                best = lane;
            }
        }
        return best;
    }

    /** In this order, because a caller may free its memory as soon as its future fails. */
    private void tearDown(TransferException cause) {
        offered.forEach(Lane::close);
        unfinished.forEach(transfer -> transfer.done.completeExceptionally(cause));
        unfinished.clear();
    }

    private void checkOpen() {
        if (failure != null) {
            throw failure;
        }
    }

    private static String reason(Lane lane, VerbsException cause) {
        return lane.name() + " failed: " + cause.getMessage();
    }

    private static TransferException writeOnly() {
        return new TransferException(
                Kind.EXHAUSTED,
                "This RDMA link is write-only: the peer's device has no read budget (max_res_rd_atom) left, or one"
                        + " of the two devices reports none",
                "Where a device reports 0, as Intel's and Broadcom's do, set " + ReadBudget.SETTING + "=4096. Otherwise"
                        + " close other connections to the peer and connect again, lower"
                        + " BATON_TRANSFER_RDMA_QUEUE_PAIRS, or have the peer write.");
    }
}
