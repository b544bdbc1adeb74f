package dev.baton.transfer.engine;

import dev.baton.transfer.Transport;
import dev.baton.transfer.gpu.GpuVendor;
import dev.baton.transfer.rdma.RdmaBackend;
import dev.baton.transfer.shm.ShmBackend;
import dev.baton.transfer.spi.BackendFactory;
import dev.baton.transfer.tcp.TcpBackend;
import dev.baton.transfer.ucx.UcxBackend;
import java.util.EnumMap;
import java.util.Map;

/** Which class opens each transport. */
final class BackendRegistry {
    private BackendRegistry() {}

    static Map<Transport, BackendFactory> standard() {
        var factories = new EnumMap<Transport, BackendFactory>(Transport.class);
        factories.put(Transport.XGMI, GpuVendor.AMD);
        factories.put(Transport.CUDA_IPC, GpuVendor.NVIDIA);
        factories.put(Transport.SHM, ShmBackend::open);
        factories.put(Transport.RDMA, RdmaBackend::open);
        factories.put(Transport.UCX, UcxBackend::open);
        factories.put(Transport.TCP, TcpBackend::new);
        return factories;
    }
}
