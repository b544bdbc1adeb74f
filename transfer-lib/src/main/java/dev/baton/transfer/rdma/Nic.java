package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Limits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;

/** An open device, with what all its queue pairs share. */
final class Nic implements AutoCloseable {
    /** Work requests outstanding on one queue pair, where the device allows as many. */
    private static final int MAX_SEND_DEPTH = 256;

    final Verbs verbs;
    final String name;
    /** Its position among the backend's devices. Keys and endpoints name it so, since other numbers repeat. */
    final int index;

    final long context;
    final Limits limits;
    final ReadDepths depths;
    final long domain;
    final long channel;
    /** For the queue pairs of targets, which must have a completion queue and never complete anything. */
    final long idleQueue;

    private final Deque<Runnable> undo = new ArrayDeque<>();

    Nic(Verbs verbs, String name, int index) {
        this.verbs = verbs;
        this.name = name;
        this.index = index;
        try {
            context = own(verbs.openDevice(name), verbs::closeDevice);
            limits = verbs.queryDevice(context);
            depths = ReadDepths.of(limits);
            domain = own(verbs.allocateDomain(context), verbs::freeDomain);
            channel = own(verbs.createChannel(context), verbs::destroyChannel);
            idleQueue = own(verbs.createCompletionQueue(context, 1, 0), verbs::destroyCompletionQueue);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    int sendDepth() {
        return Math.min(MAX_SEND_DEPTH, Math.min(limits.maxQpWr(), limits.maxCqe()));
    }

    String describe() {
        return ("%s: read depths %d responder / %d initiator from max_res_rd_atom %d, max_qp_rd_atom %d,"
                        + " max_qp_init_rd_atom %d; send depth %d from max_qp_wr %d, max_cqe %d; max_qp %d, max_mr %d,"
                        + " max_mr_size %s")
                .formatted(
                        name,
                        depths.responder(),
                        depths.initiator(),
                        limits.maxResRdAtom(),
                        limits.maxQpRdAtom(),
                        limits.maxQpInitRdAtom(),
                        sendDepth(),
                        limits.maxQpWr(),
                        limits.maxCqe(),
                        limits.maxQp(),
                        limits.maxMr(),
                        limits.maxMrSize() == Long.MAX_VALUE ? "unlimited" : limits.maxMrSize());
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }

    private long own(long handle, LongConsumer free) {
        undo.push(() -> free.accept(handle));
        return handle;
    }
}
