package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Verbs.Completion;
import dev.baton.transfer.rdma.binding.Verbs.Limits;
import dev.baton.transfer.rdma.binding.Verbs.Path;
import dev.baton.transfer.rdma.binding.Verbs.Port;
import dev.baton.transfer.rdma.binding.Verbs.Region;
import dev.baton.transfer.rdma.binding.Verbs.WorkRequest;
import dev.baton.transfer.rdma.binding.VerbsException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A real device made to report smaller limits, and to refuse whatever exceeds them. */
final class LimitedDevice extends VerbsOverlay {
    final List<Integer> initiatorDepths = new ArrayList<>();
    final List<Integer> pathMtus = new ArrayList<>();

    private final Limits limits;
    private final int mtu;
    private final int maxMessage;
    private final Map<Long, Integer> responderDepths = new HashMap<>();
    private final Map<Long, Long> queueOfPair = new HashMap<>();
    private final Map<Long, Long> lastCompleted = new HashMap<>();

    private int realReadBudget;

    LimitedDevice(Limits limits, int mtu, int maxMessage) {
        this.limits = limits;
        realReadBudget = limits.maxResRdAtom();
        this.mtu = mtu;
        this.maxMessage = maxMessage;
    }

    /** AMD Pensando Ionic: one queue pair may have a depth of 16, and so may the whole device. */
    static LimitedDevice ionic() {
        return withReadBudget(16);
    }

    static LimitedDevice withReadBudget(int budget) {
        return new LimitedDevice(new Limits(1, Long.MAX_VALUE, 1024, 1024, 1024, 1024, budget, 16, 16), 4096, 1 << 23);
    }

    /** Intel's irdma and Broadcom's bnxt_re: they serve READs, and report a budget of 0. */
    static LimitedDevice withUnreportedReadBudget() {
        LimitedDevice device = withReadBudget(0);
        device.realReadBudget = Integer.MAX_VALUE;
        return device;
    }

    synchronized int budgetInUse() {
        return responderDepths.values().stream().mapToInt(depth -> depth).sum();
    }

    public Limits queryDevice(long context) {
        return limits;
    }

    public Port queryPort(long context, int number) {
        Port port = real.queryPort(context, number);
        return new Port(number, port.active(), mtu, maxMessage, port.lid(), port.needsGlobalRoute());
    }

    public Region register(long domain, long address, long length) {
        require(length <= limits.maxMrSize(), "ibv_reg_mr");
        return real.register(domain, address, length);
    }

    public synchronized long createQueuePair(long domain, long queue, int sendDepth) {
        require(sendDepth <= limits.maxQpWr(), "ibv_create_qp");
        long pair = real.createQueuePair(domain, queue, sendDepth);
        queueOfPair.put(pair, queue);
        lastCompleted.put(queue, -1L);
        return pair;
    }

    public synchronized void toReadyToReceive(long pair, Path path, int depth) {
        require(budgetInUse() + depth <= realReadBudget && path.mtu() <= mtu, "ibv_modify_qp to RTR");
        real.toReadyToReceive(pair, path, depth);
        responderDepths.put(pair, depth);
        pathMtus.add(path.mtu());
    }

    public synchronized void toReadyToSend(long pair, int sequence, int ackTimeout, int retries, int depth) {
        require(depth <= limits.maxQpInitRdAtom(), "ibv_modify_qp to RTS");
        real.toReadyToSend(pair, sequence, ackTimeout, retries, depth);
        initiatorDepths.add(depth);
    }

    public synchronized void post(long pair, List<WorkRequest> chain) {
        for (WorkRequest request : chain) {
            long outstanding = request.id() - lastCompleted.get(queueOfPair.get(pair));
            require(request.length() <= maxMessage && outstanding <= limits.maxQpWr(), "ibv_post_send");
        }
        real.post(pair, chain);
    }

    public synchronized Optional<Completion> drain(long queue) {
        Optional<Completion> last = real.drain(queue);
        last.ifPresent(completion -> lastCompleted.put(queue, completion.id()));
        return last;
    }

    public synchronized void destroyQueuePair(long pair) {
        real.destroyQueuePair(pair);
        responderDepths.remove(pair);
    }

    private static void require(boolean withinLimits, String call) {
        if (!withinLimits) {
            throw new VerbsException(call, VerbsException.EINVAL);
        }
    }
}
