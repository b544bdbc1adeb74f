package dev.baton.transfer.gpu.binding;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.CCompiler;
import dev.baton.testing.Fetched;
import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.TransferException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bindings against the vendors' own headers and libraries. The stand-ins check the signatures. */
class GpuBindingTest {
    @Test
    void hipConstantsMatchItsHeader() throws Exception {
        CCompiler.assertConstants(
                "hip/hip_runtime_api.h",
                Map.ofEntries(
                        entry("sizeof(hipIpcMemHandle_t)", new IpcHandle().size()),
                        entry("sizeof(hipError_t)", Integer.BYTES),
                        entry("hipErrorInvalidValue", HipApi.INVALID_VALUE),
                        entry("hipErrorOutOfMemory", VendorLibrary.OUT_OF_MEMORY),
                        entry("hipErrorPeerAccessAlreadyEnabled", VendorLibrary.PEER_ACCESS_ALREADY_ENABLED),
                        entry("hipMemcpyDefault", HipApi.MEMCPY_DEFAULT),
                        entry("hipStreamNonBlocking", VendorLibrary.STREAM_NON_BLOCKING)),
                GpuStandIn.HIP.headerFlags().toArray(String[]::new));
    }

    @Test
    void cudaConstantsMatchItsHeader() throws Exception {
        CCompiler.assertConstants(
                "cuda.h",
                Map.ofEntries(
                        entry("sizeof(CUipcMemHandle)", new IpcHandle().size()),
                        entry("sizeof(CUresult)", Integer.BYTES),
                        entry("sizeof(CUdevice)", Integer.BYTES),
                        entry("sizeof(CUdeviceptr)", Long.BYTES),
                        entry("CUDA_ERROR_OUT_OF_MEMORY", VendorLibrary.OUT_OF_MEMORY),
                        entry("CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED", VendorLibrary.PEER_ACCESS_ALREADY_ENABLED),
                        entry("CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS", VendorLibrary.LAZY_PEER_ACCESS),
                        entry("CU_STREAM_NON_BLOCKING", VendorLibrary.STREAM_NON_BLOCKING)),
                GpuStandIn.CUDA.headerFlags().toArray(String[]::new));
    }

    @Test
    void nvidiasLinkStubHasEveryBoundSymbolAndIsRefusedAsADriver() {
        String stub =
                Fetched.path("cuda/targets/x86_64-linux/lib/stubs/libcuda.so").toString();

        assertThatThrownBy(() -> new CudaRuntime(List.of(stub)))
                .isInstanceOf(TransferException.class)
                .hasMessageMatching("cuInit returned .* \\(34\\)");
    }

    @Test
    void aLibraryThatLacksAFunctionIsRefusedAtLoad() {
        String other = GpuStandIn.CUDA.library().toString();

        assertThatThrownBy(() -> new HipRuntime(List.of(other))).hasMessageContainingAll("too old", "'hip");
    }

    @Test
    void aCallLeavesTheThreadsCurrentDeviceAsItWas() {
        List<String> library = List.of(GpuStandIn.HIP.library().toString());
        var runtime = new HipRuntime(library);
        HipApi hip = VendorLibrary.load(HipApi.class, library);

        runtime.free(1, runtime.allocate(1, 4096));

        int[] current = {-1};
        hip.hipGetDevice(current);
        assertThat(current[0]).isZero();
    }
}
