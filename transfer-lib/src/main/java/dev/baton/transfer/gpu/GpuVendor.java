package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.gpu.binding.CudaRuntime;
import dev.baton.transfer.gpu.binding.GpuRuntime;
import dev.baton.transfer.gpu.binding.HipRuntime;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.BackendFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds a vendor's runtime and opens the peer-copy backend on it. */
public enum GpuVendor implements BackendFactory {
    AMD(Transport.XGMI, "Use a host with an AMD GPU and ROCm (ROCM_PATH says where), or another transport."),
    NVIDIA(Transport.CUDA_IPC, "Use a host with an NVIDIA GPU and its driver, or another transport.");

    /** By library, since a runtime's rules on handles hold for the whole process and not for one engine. */
    private static final Map<List<String>, HandleTable> LOADED = new ConcurrentHashMap<>();

    private final Transport transport;
    private final String remedy;

    GpuVendor(Transport transport, String remedy) {
        this.transport = transport;
        this.remedy = remedy;
    }

    @Override
    public Backend open(BackendContext context) {
        try {
            TransferConfig config = context.config();
            HandleTable handles = LOADED.computeIfAbsent(libraryFiles(config), files -> new HandleTable(load(files)));
            return new GpuBackend(transport, context.node(), handles, config.gpuDevice(), config.peerTimeout());
        } catch (TransferException failure) {
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    "no usable GPU was found: " + failure.reason(),
                    failure.remedy().isEmpty() ? remedy : failure.remedy(),
                    failure);
        }
    }

    private GpuRuntime load(List<String> files) {
        return this == AMD ? new HipRuntime(files) : new CudaRuntime(files);
    }

    private List<String> libraryFiles(TransferConfig config) {
        if (this == NVIDIA) {
            return List.of("libcuda.so.1");
        }
        // JNA takes the highest version in a folder that lacks the unversioned link. /opt/rocm comes first, as it
        // does for llama.cpp, since other packages bring a distribution's older runtime onto the loader's path.
        return config.variable("ROCM_PATH")
                .map(root -> List.of(root + "/lib/libamdhip64.so"))
                .orElse(List.of(
                        "/opt/rocm/lib/libamdhip64.so",
                        "libamdhip64.so",
                        "libamdhip64.so.7",
                        "libamdhip64.so.6",
                        "libamdhip64.so.5"));
    }
}
