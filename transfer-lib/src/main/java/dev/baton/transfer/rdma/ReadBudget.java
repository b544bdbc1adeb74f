package dev.baton.transfer.rdma;

import java.util.HashMap;
import java.util.Map;

/** Counts the responder depth in use on each device against its {@code max_res_rd_atom}. Thread-safe. */
final class ReadBudget {
    /** Replaces that limit, which Intel's and Broadcom's drivers report as 0 although their cards serve READs. */
    static final String SETTING = "BATON_TRANSFER_RDMA_READ_BUDGET";

    /** Shared by every engine, since the limit is the device's. */
    static final ReadBudget OF_PROCESS = new ReadBudget();

    private final Map<String, Integer> used = new HashMap<>();

    /** The depth granted: all of it, or 0 if it does not fit. */
    synchronized int take(String device, int limit, int depth) {
        if (depth > limit - used.getOrDefault(device, 0)) {
            return 0;
        }
        used.merge(device, depth, Integer::sum);
        return depth;
    }

    synchronized void giveBack(String device, int depth) {
        used.merge(device, -depth, Integer::sum);
    }
}
