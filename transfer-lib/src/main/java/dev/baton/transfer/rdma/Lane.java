package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.Transfer.Slice;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Completion;
import dev.baton.transfer.rdma.binding.Verbs.WorkRequest;
import dev.baton.transfer.rdma.binding.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * An initiator's queue pair and the slices on it. It has a completion queue of its own, which therefore cannot overrun
 * or hold another pair's leftovers. Its link's lock guards everything but {@link #close}.
 */
final class Lane implements AutoCloseable {
    /** Small enough that one KV block spreads over several lanes. */
    private static final int MAX_SLICE_BYTES = 256 << 10;
    /** Keeps a fast NIC busy, while a slow lane cannot hoard a transfer. */
    private static final long MAX_BYTES_IN_FLIGHT = 8 << 20;
    /** Completions are asked for this often within a chain, so that it is refilled before it runs dry. */
    private static final int SIGNAL_INTERVAL = 16;

    private final Rail rail;
    private final Verbs verbs;
    private final CompletionThread completions;
    private final long queue;
    private final QueuePair pair;
    private final List<Slice> staged = new ArrayList<>();
    private final Queue<Slice> posted = new ArrayDeque<>();
    private long lastPostedId;
    private long bytesInFlight;
    private String peerAddress = "the peer";
    private int peerNic;
    private int sliceBytes;
    private boolean reads;
    private boolean closed;

    Lane(Rail rail, CompletionThread completions) {
        this.rail = rail;
        this.completions = completions;
        Nic nic = rail.nic();
        verbs = nic.verbs;
        queue = verbs.createCompletionQueue(nic.context, nic.sendDepth(), nic.channel);
        try {
            pair = QueuePair.initiator(rail, queue);
        } catch (RuntimeException e) {
            verbs.destroyCompletionQueue(queue);
            throw e;
        }
    }

    /** Nobody reads from an initiator, so it takes nothing from the device's read budget. */
    Endpoint endpoint(int position) {
        return pair.endpoint(position, 0);
    }

    void connect(Endpoint peer, Duration peerTimeout) {
        int depth = rail.nic().depths.initiatorTowards(peer.responderDepth());
        peerAddress = peer.gid().address();
        peerNic = peer.nic();
        reads = depth > 0;
        sliceBytes = (int) Math.min(
                Math.min(MAX_SLICE_BYTES, peer.maxMessage()), rail.port().maxMessage());
        pair.connect(peer, 0, depth, peerTimeout);
    }

    /** Sends an empty WRITE, which needs no key: its completion proves that packets get through. */
    void prove(Runnable onCompletion) {
        completions.watch(queue, onCompletion);
        verbs.arm(queue);
        pair.post(List.of(new WorkRequest(lastPostedId, false, true, 0, 0, 0, 0, 0)));
    }

    int peerNic() {
        return peerNic;
    }

    boolean reads() {
        return reads;
    }

    long bytesInFlight() {
        return bytesInFlight;
    }

    boolean hasRoom() {
        return posted.size() + staged.size() < rail.nic().sendDepth() && bytesInFlight < MAX_BYTES_IN_FLIGHT;
    }

    void stageSliceOf(Transfer transfer) {
        Slice slice = transfer.cut(rail.nic().index, peerNic, sliceBytes);
        staged.add(slice);
        bytesInFlight += slice.length();
    }

    /** Posts what is staged as one chain, asking for a completion wherever a transfer's part of it ends. */
    void flush() {
        if (staged.isEmpty()) {
            return;
        }
        var chain = new ArrayList<WorkRequest>(staged.size());
        for (Slice slice : staged) {
            int next = chain.size() + 1;
            boolean signalled = next == staged.size()
                    || next % SIGNAL_INTERVAL == 0
                    || staged.get(next).transfer() != slice.transfer();
            chain.add(new WorkRequest(
                    ++lastPostedId,
                    slice.transfer().isRead(),
                    signalled,
                    slice.localAddress(),
                    slice.localKey(),
                    slice.remoteAddress(),
                    slice.remoteKey(),
                    slice.length()));
        }
        posted.addAll(staged);
        staged.clear();
        pair.post(chain);
    }

    /** Takes in completions, says whether there were any, and throws if one failed. */
    boolean collect(Consumer<Transfer> finished) {
        // Armed first, so that a completion is either drained here or raises a new event.
        verbs.arm(queue);
        Optional<Completion> last = verbs.drain(queue);
        if (last.isEmpty()) {
            return false;
        }
        if (!last.get().error().isEmpty()) {
            throw new VerbsException(last.get().error());
        }
        while (posted.size() > lastPostedId - last.get().id()) {
            Slice slice = posted.remove();
            bytesInFlight -= slice.length();
            if (slice.transfer().sliceArrived()) {
                finished.accept(slice.transfer());
            }
        }
        return true;
    }

    String name() {
        return "RDMA from " + rail.name() + " to " + peerAddress;
    }

    /** Whoever calls this, the device has stopped by the time it returns. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            completions.forget(queue);
            pair.close();
            verbs.destroyCompletionQueue(queue);
        }
    }
}
