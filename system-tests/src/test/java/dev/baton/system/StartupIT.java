package dev.baton.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.source.SyntheticModel;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker that cannot start says why and what to do, without a stack trace. */
class StartupIT {
    @TempDir
    Path folder;

    private static void assertStops(Service worker, String... saying) {
        try (worker) {
            assertThat(worker.awaitExit()).isEqualTo(1);
            assertThat(worker.log()).contains(saying).contains("Action:").doesNotContain("\tat ");
        }
    }

    @Test
    void aMissingModel() {
        assertStops(
                Stack.builder().startWorker("prefill", "--baton.model=" + folder.resolve("absent.gguf")),
                "absent.gguf");
    }

    @Test
    void aModelThatIsCutShort() throws IOException {
        Stack.Builder builder = Stack.builder();
        Path model = SyntheticModel.TINY.write(folder.resolve("half.gguf"), 1);
        byte[] whole = Files.readAllBytes(model);
        Files.write(model, Arrays.copyOf(whole, whole.length / 2));

        assertStops(builder.startWorker("decode", "--baton.model=" + model), "half.gguf");
    }

    /** The filter matters only on a machine that does have a device. */
    @Test
    void rdmaWithoutADevice() {
        assertStops(
                Stack.builder()
                        .environment("MORI_RDMA_DEVICES", "none")
                        .startWorker("decode", "--baton.transfer.transport=rdma"),
                "Transport rdma cannot be used",
                "MORI_DISABLE_AUTO_XGMI=0");
    }

    @Test
    void aPortInUse() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertStops(
                    Stack.builder().startWorker("decode", "--baton.worker.port=" + taken.getLocalPort()),
                    "Port " + taken.getLocalPort() + " is already in use",
                    "baton.worker.port");
        }
    }

    @Test
    void anOpenAddressWithoutAToken() {
        assertStops(
                Stack.builder()
                        .environment("BATON_CLUSTER_TOKEN", "")
                        .startWorker("decode", "--baton.worker.bind-address=0.0.0.0"),
                "BATON_CLUSTER_TOKEN");
    }
}
