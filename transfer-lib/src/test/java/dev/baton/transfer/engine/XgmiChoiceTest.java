package dev.baton.transfer.engine;

import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Waits;
import java.util.HashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Backend choice with the real backends: XGMI on the HIP stand-in, and RDMA with a filter that matches no device. */
class XgmiChoiceTest {
    @Test
    void rdmaWithoutTheOptInIsRefusedEvenAfterXgmiWasCreated() {
        TransferConfig config = config("xgmi,rdma", GpuStandIn.HIP, false);

        assertThatThrownBy(() -> TransferEngine.open(config)).hasMessageContaining("MORI_DISABLE_AUTO_XGMI=0");
    }

    @Test
    void rdmaWithTheOptInReusesTheXgmiThatWasCreatedFirst() {
        write(
                config("xgmi,rdma", GpuStandIn.HIP, true),
                "here",
                written -> assertThat(result(written)).isEqualTo(Transport.XGMI));
    }

    @Test
    void rdmaWithTheOptInButNoPeerAccessSaysSo() {
        TransferConfig config = config("rdma", GpuStandIn.HIP_WITHOUT_PEER_ACCESS, true);

        assertThatThrownBy(() -> TransferEngine.open(config)).hasMessageContaining("no usable GPU peer access");
    }

    @Test
    void aPeerOnAnotherNodeHasNoRouteUnderXgmiAlone() {
        write(
                config("xgmi", GpuStandIn.HIP, false),
                "elsewhere",
                written -> assertThat(failure(written))
                        .hasFieldOrPropertyWithValue("kind", Kind.NO_ROUTE)
                        .hasMessageContaining("another node"));
    }

    @Test
    void autoCopiesBetweenGpusWhereThereAreSome() {
        write(
                config("auto", GpuStandIn.HIP, false),
                "here",
                written -> assertThat(result(written)).isEqualTo(Transport.XGMI));
    }

    private static void write(TransferConfig config, String targetNode, Consumer<CompletableFuture<Transport>> check) {
        try (var target = new TransferEngine(config, BackendRegistry.standard(), targetNode);
                var source = new TransferEngine(config, BackendRegistry.standard(), "here");
                Region to = target.allocateGpu(1, 64);
                Region from = source.allocateGpu(0, 64);
                Listener listener = target.listen((connection, message) -> {});
                Peer peer = result(source.connect(listener.address()))) {
            check.accept(peer.write(Batch.between(from, to.descriptor()).add(0, 0, 64)));
        }
    }

    private static TransferConfig config(String transport, GpuStandIn gpus, boolean optedIn) {
        var environment = new HashMap<>(gpus.environment());
        environment.put("MORI_RDMA_DEVICES", "none");
        environment.put("MORI_DISABLE_AUTO_XGMI", optedIn ? "0" : "1");
        return TransferConfig.builder()
                .transport(transport)
                .environment(environment)
                .peerTimeout(Waits.CEILING)
                .build();
    }
}
