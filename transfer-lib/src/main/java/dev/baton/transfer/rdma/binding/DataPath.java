package dev.baton.transfer.rdma.binding;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import dev.baton.transfer.rdma.binding.Verbs.Completion;
import dev.baton.transfer.rdma.binding.Verbs.WorkRequest;
import java.util.List;
import java.util.Optional;

/** The verbs that the header defines inline: each calls a provider's function through a pointer in the context. */
final class DataPath {
    private static final int POLL_BATCH = 32;
    private static final int REQUEST_BYTES = Abi.SIZEOF_IBV_SEND_WR + Abi.SIZEOF_IBV_SGE;

    private DataPath() {}

    static void arm(long queue) {
        long context = Struct.read(queue, Field.CQ_CONTEXT);
        NativeVerbs.check("ibv_req_notify_cq", call(context, Field.CONTEXT_REQ_NOTIFY_CQ, queue, 0));
    }

    static Optional<Completion> drain(long queue) {
        long context = Struct.read(queue, Field.CQ_CONTEXT);
        Completion last = null;
        try (var batch = new Struct(POLL_BATCH * Abi.SIZEOF_IBV_WC)) {
            int count;
            do {
                count = call(context, Field.CONTEXT_POLL_CQ, queue, POLL_BATCH, batch.address());
                if (count < 0) {
                    throw new VerbsException("ibv_poll_cq returned " + count);
                }
                for (int i = 0; i < count; i++) {
                    last = completion(batch, i * Abi.SIZEOF_IBV_WC);
                    if (!last.error().isEmpty()) {
                        return Optional.of(last);
                    }
                }
            } while (count == POLL_BATCH);
        }
        return Optional.ofNullable(last);
    }

    /** Lays out each request followed by its one buffer, and after them all the word for {@code bad_wr}. */
    static void post(long pair, List<WorkRequest> chain) {
        int end = chain.size() * REQUEST_BYTES;
        try (var memory = new Struct(end + Long.BYTES)) {
            int at = 0;
            for (WorkRequest request : chain) {
                int buffer = at + Abi.SIZEOF_IBV_SEND_WR;
                int next = at + REQUEST_BYTES;
                memory.set(at, Field.WR_ID, request.id());
                memory.set(at, Field.WR_NEXT, next == end ? 0 : memory.address() + next);
                memory.set(at, Field.WR_SG_LIST, memory.address() + buffer);
                // Some devices take a buffer of length 0 to mean 2 GiB.
                memory.set(at, Field.WR_NUM_SGE, request.length() == 0 ? 0 : 1);
                memory.set(at, Field.WR_OPCODE, request.read() ? Abi.IBV_WR_RDMA_READ : Abi.IBV_WR_RDMA_WRITE);
                memory.set(at, Field.WR_SEND_FLAGS, request.signalled() ? Abi.IBV_SEND_SIGNALED : 0);
                memory.set(at, Field.WR_REMOTE_ADDR, request.remoteAddress());
                memory.set(at, Field.WR_RKEY, request.remoteKey());
                memory.set(buffer, Field.SGE_ADDR, request.localAddress());
                memory.set(buffer, Field.SGE_LENGTH, request.length());
                memory.set(buffer, Field.SGE_LKEY, request.localKey());
                at = next;
            }
            long context = Struct.read(pair, Field.QP_CONTEXT);
            NativeVerbs.check(
                    "ibv_post_send",
                    call(context, Field.CONTEXT_POST_SEND, pair, memory.address(), memory.address() + end));
        }
    }

    private static Completion completion(Struct batch, int at) {
        int status = (int) batch.get(at, Field.WC_STATUS);
        String error = status == Abi.IBV_WC_SUCCESS
                ? ""
                : "%s (status %d, vendor code 0x%x)"
                        .formatted(Ibverbs.ibv_wc_status_str(status), status, batch.get(at, Field.WC_VENDOR_ERR));
        return new Completion(batch.get(at, Field.WC_WR_ID), error);
    }

    private static int call(long context, Field function, Object... arguments) {
        return Function.getFunction(new Pointer(Struct.read(context, function))).invokeInt(arguments);
    }
}
