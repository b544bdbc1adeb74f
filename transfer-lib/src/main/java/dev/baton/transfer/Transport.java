package dev.baton.transfer;

import java.util.Locale;

/** A way to move bytes. {@link #toString()} is the name used in settings, logs and metrics. */
public enum Transport {
    XGMI,
    CUDA_IPC,
    SHM,
    RDMA,
    UCX,
    TCP;

    /** Whether this copies between the GPUs of one node. */
    public boolean isGpuPeerCopy() {
        return this == XGMI || this == CUDA_IPC;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
