package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Limits;
import dev.baton.transfer.rdma.binding.Verbs.Priority;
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
    final int readBudget;
    final ReadDepths depths;
    final Priority priority;
    final long domain;
    final long channel;
    /** For the queue pairs of targets, which must have a completion queue and never complete anything. */
    final long idleQueue;

    private final Deque<Runnable> undo = new ArrayDeque<>();

    Nic(Verbs verbs, String name, int index, TransferConfig config) {
        this.verbs = verbs;
        this.name = name;
        this.index = index;
        priority = new Priority(config.rdmaTrafficClass(), config.rdmaServiceLevel());
        try {
            context = own(verbs.openDevice(name), verbs::closeDevice);
            limits = verbs.queryDevice(context);
            readBudget = config.rdmaReadBudget().orElse(limits.maxResRdAtom());
            depths = ReadDepths.of(limits, readBudget);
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
        return ("%s: read depths %d responder / %d initiator from %s, max_qp_rd_atom %d,"
                        + " max_qp_init_rd_atom %d; send depth %d from max_qp_wr %d, max_cqe %d; max_qp %d, max_mr %d,"
                        + " max_mr_size %s")
                .formatted(
                        name,
                        depths.responder(),
                        depths.initiator(),
                        describeBudget(),
                        limits.maxQpRdAtom(),
                        limits.maxQpInitRdAtom(),
                        sendDepth(),
                        limits.maxQpWr(),
                        limits.maxCqe(),
                        limits.maxQp(),
                        limits.maxMr(),
                        limits.maxMrSize() == Long.MAX_VALUE ? "unlimited" : limits.maxMrSize());
    }

    String describeBudget() {
        String reported = "max_res_rd_atom " + limits.maxResRdAtom();
        if (readBudget != limits.maxResRdAtom()) {
            return ReadBudget.SETTING + " " + readBudget + " in place of " + reported;
        }
        return readBudget == 0 && limits.maxQpRdAtom() > 0
                ? reported + " (READ is off until " + ReadBudget.SETTING + " is set)"
                : reported;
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
