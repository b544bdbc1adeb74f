package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Verbs.Limits;

/**
 * How many READs one queue pair may have outstanding.
 *
 * @param responder {@code max_dest_rd_atomic}, set at RTR and paid from a budget of the whole device
 * @param initiator {@code max_rd_atomic}, set at RTS
 */
record ReadDepths(int responder, int initiator) {
    private static final int MAX_DEPTH = 16;
    /** The budget is shared out so that at least this many queue pairs can serve READs. */
    private static final int QUEUE_PAIRS_TO_SERVE = 16;

    /** @param budget the device's {@code max_res_rd_atom}, or the setting that replaces it */
    static ReadDepths of(Limits limits, int budget) {
        int share = budget <= 0 ? 0 : Math.max(1, budget / QUEUE_PAIRS_TO_SERVE);
        int responder = Math.min(Math.min(share, MAX_DEPTH), limits.maxQpRdAtom());
        return new ReadDepths(responder, Math.min(responder, limits.maxQpInitRdAtom()));
    }

    /** More READs than the peer can hold would break the connection. */
    int initiatorTowards(int peerResponder) {
        return Math.min(initiator, peerResponder);
    }
}
