package dev.baton.transfer.rdma.binding;

import dev.baton.transfer.rdma.binding.Verbs.Path;

/** Takes a reliable-connected queue pair from nothing to ready to send. */
final class QueuePairStates {
    private static final int HOP_LIMIT = 255;
    /** 0.64 ms. Required, though one-sided operations never find a receiver not ready. */
    private static final int RNR_TIMER = 12;

    private QueuePairStates() {}

    static long create(long domain, long completionQueue, int sendDepth) {
        try (var init = new Struct(Abi.SIZEOF_IBV_QP_INIT_ATTR)) {
            init.set(Field.INIT_SEND_CQ, completionQueue);
            init.set(Field.INIT_RECV_CQ, completionQueue);
            init.set(Field.INIT_MAX_SEND_WR, sendDepth);
            init.set(Field.INIT_MAX_SEND_SGE, 1);
            // Nothing is ever received, but some providers refuse an empty receive queue.
            init.set(Field.INIT_MAX_RECV_WR, 1);
            init.set(Field.INIT_MAX_RECV_SGE, 1);
            init.set(Field.INIT_QP_TYPE, Abi.IBV_QPT_RC);
            return NativeVerbs.created("ibv_create_qp", Ibverbs.ibv_create_qp(domain, init.address()));
        }
    }

    static void toInit(long pair, int port, int access) {
        try (var next = new Struct(Abi.SIZEOF_IBV_QP_ATTR)) {
            next.set(Field.ATTR_QP_STATE, Abi.IBV_QPS_INIT);
            next.set(Field.ATTR_PORT_NUM, port);
            next.set(Field.ATTR_QP_ACCESS_FLAGS, access);
            modify(pair, "INIT", next, Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_ACCESS_FLAGS);
        }
    }

    static void toReadyToReceive(long pair, Path path, int responderDepth) {
        try (var next = new Struct(Abi.SIZEOF_IBV_QP_ATTR)) {
            next.set(Field.ATTR_QP_STATE, Abi.IBV_QPS_RTR);
            next.set(Field.ATTR_PATH_MTU, Abi.IBV_MTU_256 + (long) Integer.numberOfTrailingZeros(path.mtu() / 256));
            next.set(Field.ATTR_DEST_QP_NUM, path.queuePair());
            next.set(Field.ATTR_RQ_PSN, path.sequence());
            next.set(Field.ATTR_MAX_DEST_RD_ATOMIC, responderDepth);
            next.set(Field.ATTR_MIN_RNR_TIMER, RNR_TIMER);
            setAddress(next, path);
            int mask = Abi.IBV_QP_AV
                    | Abi.IBV_QP_PATH_MTU
                    | Abi.IBV_QP_DEST_QPN
                    | Abi.IBV_QP_RQ_PSN
                    | Abi.IBV_QP_MAX_DEST_RD_ATOMIC
                    | Abi.IBV_QP_MIN_RNR_TIMER;
            modify(pair, "RTR", next, mask);
        }
    }

    static void setAddress(Struct next, Path path) {
        next.set(Field.ATTR_AH_PORT_NUM, path.port());
        next.set(Field.ATTR_DLID, path.lid());
        next.set(Field.ATTR_SL, path.priority().serviceLevel());
        if (path.global()) {
            next.set(Field.ATTR_IS_GLOBAL, 1);
            next.set(Field.ATTR_SUBNET_PREFIX, Long.reverseBytes(path.gid().prefix()));
            next.set(Field.ATTR_INTERFACE_ID, Long.reverseBytes(path.gid().suffix()));
            next.set(Field.ATTR_SGID_INDEX, path.gidIndex());
            next.set(Field.ATTR_HOP_LIMIT, HOP_LIMIT);
            next.set(Field.ATTR_TRAFFIC_CLASS, path.priority().trafficClass());
        }
    }

    static void toReadyToSend(long pair, int sequence, int ackTimeout, int retries, int initiatorDepth) {
        try (var next = new Struct(Abi.SIZEOF_IBV_QP_ATTR)) {
            next.set(Field.ATTR_QP_STATE, Abi.IBV_QPS_RTS);
            next.set(Field.ATTR_SQ_PSN, sequence);
            next.set(Field.ATTR_TIMEOUT, ackTimeout);
            next.set(Field.ATTR_RETRY_CNT, retries);
            next.set(Field.ATTR_RNR_RETRY, retries);
            next.set(Field.ATTR_MAX_RD_ATOMIC, initiatorDepth);
            int mask = Abi.IBV_QP_SQ_PSN
                    | Abi.IBV_QP_TIMEOUT
                    | Abi.IBV_QP_RETRY_CNT
                    | Abi.IBV_QP_RNR_RETRY
                    | Abi.IBV_QP_MAX_QP_RD_ATOMIC;
            modify(pair, "RTS", next, mask);
        }
    }

    private static void modify(long pair, String state, Struct next, int mask) {
        NativeVerbs.check(
                "ibv_modify_qp to " + state, Ibverbs.ibv_modify_qp(pair, next.address(), Abi.IBV_QP_STATE | mask));
    }
}
