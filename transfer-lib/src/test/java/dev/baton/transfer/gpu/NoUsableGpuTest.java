package dev.baton.transfer.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.Fetched;
import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.contract.ChildJvm;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.tool.TransferTool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoUsableGpuTest {
    @Test
    void amdsOwnRuntimeWithoutADeviceStopsStartUpAndNotTheProcess() throws Exception {
        Path runtime = Fetched.path("hip-runtime");
        Map<String, String> environment = Map.of(
                "ROCM_PATH", runtime.toString(),
                "LD_LIBRARY_PATH", runtime.resolve("lib").toString(),
                "HIP_VISIBLE_DEVICES", "-1");

        assertThat(ChildJvm.run(1, environment, TransferTool.class, "bench", "--transport", "xgmi"))
                .contains("no usable GPU was found: hipGetDeviceCount returned hipErrorNoDevice");
    }

    @Test
    void aMissingRuntimeIsNamedWithTheRemedy(@TempDir Path empty) {
        assertRefused(Map.of("ROCM_PATH", empty.toString()), "libamdhip64.so is not installed", "ROCM_PATH");
    }

    @Test
    void aRuntimeThatDoesNotLoadGivesTheLoadersReason(@TempDir Path root) throws Exception {
        Files.createDirectory(root.resolve("lib"));
        Files.copy(Path.of("pom.xml"), root.resolve("lib/libamdhip64.so"));

        assertRefused(Map.of("ROCM_PATH", root.toString()), "cannot be loaded", "invalid ELF header");
    }

    @Test
    void gpusWithoutPeerAccessAreRefused() {
        assertRefused(GpuStandIn.HIP_WITHOUT_PEER_ACCESS.environment(), "none of the 2 GPUs has peer access");
    }

    @Test
    void oneVisibleGpuNeedsNoPeerAccess() throws Exception {
        var environment = new HashMap<>(GpuStandIn.HIP_WITHOUT_PEER_ACCESS.environment());
        environment.put("STAND_IN_VISIBLE_GPUS", "1");
        String bench = "bench --transport xgmi --sizes 4K --batches 4 --seconds 0.05 --working-set 1M --timeout 90";

        assertThat(ChildJvm.run(0, environment, TransferTool.class, bench.split(" ")))
                .contains("verified");
    }

    private static void assertRefused(Map<String, String> environment, String... because) {
        TransferConfig config = TransferConfig.builder()
                .transport("xgmi")
                .environment(environment)
                .build();

        assertThatThrownBy(() -> TransferEngine.open(config))
                .hasFieldOrPropertyWithValue("kind", Kind.UNAVAILABLE)
                .hasMessageContaining("no usable GPU was found")
                .hasMessageContainingAll(because);
    }
}
