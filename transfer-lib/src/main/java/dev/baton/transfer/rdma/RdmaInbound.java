package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.Gid;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Inbound;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The target's queue pairs of one link. The device serves them with no help from this process. */
final class RdmaInbound implements Inbound {
    private static final Logger LOG = LoggerFactory.getLogger(RdmaInbound.class);

    private record Way(Rail from, Gid to) {}

    private final ReadBudget budget;
    private final Duration peerTimeout;
    private final List<Endpoint> accepted = new ArrayList<>();
    private final Deque<Runnable> undo = new ArrayDeque<>();

    /**
     * Serves the lanes that it can, and throws if that is none. On RoCE the kernel waits a second for each address that
     * does not answer, and a late answer from here would cost the peer its connection and so its way to TCP. So such an
     * address is tried once from each port, and for one peer timeout in all.
     */
    RdmaInbound(List<Endpoint> offer, List<Rail> rails, ReadBudget budget, Duration peerTimeout) {
        this.budget = budget;
        this.peerTimeout = peerTimeout;
        var pairing = new RailPairing(rails.stream().map(Rail::gid).toList());
        TransferException refusal = Failures.link("No RDMA port here has the peer's kind of GID ("
                + offer.get(0).gid().type() + ", " + offer.get(0).gid().address() + ")");
        Set<Way> silent = new HashSet<>();
        long start = System.nanoTime();
        for (Endpoint peer : offer) {
            Rail rail = pairing.next(peer.gid()).map(rails::get).orElse(null);
            if (rail == null || silent.contains(new Way(rail, peer.gid()))) {
                continue;
            }
            try {
                accept(rail, peer);
            } catch (TransferException e) {
                refusal = e;
                if (timedOut(e)) {
                    silent.add(new Way(rail, peer.gid()));
                }
                if (System.nanoTime() - start >= peerTimeout.toNanos()) {
                    break;
                }
            }
        }
        if (accepted.isEmpty()) {
            throw refusal;
        }
    }

    @Override
    public byte[] answer() {
        return Endpoint.encode(accepted);
    }

    @Override
    public synchronized void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }

    private void accept(Rail rail, Endpoint peer) {
        Nic nic = rail.nic();
        int depth = budget.take(nic.name, nic.readBudget, nic.depths.responder());
        if (depth > 0) {
            try {
                connect(rail, peer, depth);
                return;
            } catch (TransferException e) {
                budget.giveBack(nic.name, depth);
                if (timedOut(e)) {
                    throw e;
                }
                // Other processes draw on the same budget, and only the device knows how much.
                LOG.debug("Trying a write-only queue pair, since one with read depth {} failed", depth, e);
            }
        }
        connect(rail, peer, 0);
        if (nic.depths.responder() > 0) {
            LOG.warn(
                    "A queue pair from {} is write-only: the read budget of {} ({}) is used up",
                    peer.gid().address(),
                    nic.name,
                    nic.describeBudget());
        }
    }

    private static boolean timedOut(TransferException failure) {
        return failure.getCause() instanceof VerbsException cause && cause.errno() == VerbsException.ETIMEDOUT;
    }

    private void connect(Rail rail, Endpoint peer, int depth) {
        QueuePair pair;
        try {
            pair = QueuePair.target(rail);
        } catch (VerbsException e) {
            throw Failures.pinning("Cannot make a queue pair on " + rail.name(), e);
        }
        try {
            pair.connect(peer, depth, 0, peerTimeout);
        } catch (VerbsException e) {
            pair.close();
            String reason = rail.name() + " cannot reach " + peer.gid().address() + ": " + e.getMessage();
            throw new TransferException(Kind.LINK_FAILED, reason, Failures.CHECK_FABRIC, e);
        }
        accepted.add(pair.endpoint(peer.lane(), depth));
        undo.push(() -> {
            pair.close();
            budget.giveBack(rail.nic().name, depth);
        });
    }
}
