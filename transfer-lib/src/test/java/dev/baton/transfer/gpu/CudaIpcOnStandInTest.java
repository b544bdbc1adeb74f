package dev.baton.transfer.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.contract.ChildJvm;
import dev.baton.transfer.contract.SuiteRunner;
import java.util.HashMap;
import org.junit.jupiter.api.Test;

/** In a JVM of its own, because only the loader's path says where CUDA's driver is. */
class CudaIpcOnStandInTest {
    @Test
    void passesTheContract() throws Exception {
        var environment = new HashMap<>(GpuStandIn.CUDA.environment());
        environment.put("BATON_TEST_GPU", "cuda-ipc");

        assertThat(ChildJvm.run(0, environment, SuiteRunner.class, InstalledGpuSuite.class.getName()))
                .contains("Transport cuda-ipc: GPU 0: Stand-in GPU");
    }
}
