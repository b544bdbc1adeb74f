package dev.baton.transfer.rdma.binding;

/** Sizes and constants of {@code infiniband/verbs.h}, under their C names so that a test can ask the compiler. */
final class Abi {
    static final int SIZEOF_IBV_DEVICE_ATTR = 232;
    static final int SIZEOF_IBV_PORT_ATTR = 52;
    static final int SIZEOF_IBV_GID_ENTRY = 32;
    static final int SIZEOF_IBV_QP_INIT_ATTR = 64;
    static final int SIZEOF_IBV_QP_ATTR = 144;
    static final int SIZEOF_IBV_SGE = 16;
    static final int SIZEOF_IBV_SEND_WR = 128;
    static final int SIZEOF_IBV_WC = 48;
    static final int SIZEOF_IBV_ASYNC_EVENT = 16;

    static final int IBV_TRANSPORT_IB = 0;
    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_LINK_LAYER_ETHERNET = 2;
    static final int IBV_QPF_GRH_REQUIRED = 1;
    static final int IBV_MTU_256 = 1;
    static final int IBV_GID_TYPE_IB = 0;
    static final int IBV_GID_TYPE_ROCE_V1 = 1;
    static final int IBV_GID_TYPE_ROCE_V2 = 2;
    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_QPT_RC = 2;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_ACCESS_FLAGS = 8;
    static final int IBV_QP_PKEY_INDEX = 16;
    static final int IBV_QP_PORT = 32;
    static final int IBV_QP_AV = 128;
    static final int IBV_QP_PATH_MTU = 256;
    static final int IBV_QP_TIMEOUT = 512;
    static final int IBV_QP_RETRY_CNT = 1024;
    static final int IBV_QP_RNR_RETRY = 2048;
    static final int IBV_QP_RQ_PSN = 4096;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    static final int IBV_QP_MIN_RNR_TIMER = 32768;
    static final int IBV_QP_SQ_PSN = 65536;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    static final int IBV_QP_DEST_QPN = 1048576;
    static final int IBV_WR_RDMA_WRITE = 0;
    static final int IBV_WR_RDMA_READ = 4;
    static final int IBV_SEND_SIGNALED = 2;
    static final int IBV_WC_SUCCESS = 0;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ACTIVE = 9;
    static final int IBV_EVENT_PORT_ERR = 10;

    private Abi() {}
}
