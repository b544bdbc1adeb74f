package dev.baton.transfer.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.ChildJvm;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.tool.TransferTool;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class UcxSettingsTest {
    @BeforeAll
    static void requireUcx() {
        UcxContract.requireUcx();
    }

    @Test
    void nixlBackendTurnsAutoIntoAWorkingUcx() {
        try (TransferEngine engine = open(Map.of("NIXL_BACKEND", "UCX", "UCX_NET_DEVICES", "lo"))) {
            assertThat(engine.transports()).containsExactly(Transport.UCX);
        }
    }

    @Test
    void anEngineOnLoopbackKeepsUcxOffOtherInterfaces() {
        assertThat(UcxContract.probe(Map.of("UCX_TLS", "tcp")).details())
                .contains("available: tcp/lo (bound to loopback; UCX_NET_DEVICES=all shows the NICs)");
    }

    @Test
    void anEngineOnLoopbackUsesItsNicsOnlyForAPeerOnAnotherHost() {
        TransferConfig config = TransferConfig.builder().environment(Map.of()).build();
        try (var backend = (UcxBackend) UcxBackend.open(new BackendContext(config, "", id -> null))) {
            assertThat(backend.settingsFor(peerAt("127.0.0.1"))).containsEntry("NET_DEVICES", "lo");
            assertThat(backend.settingsFor(peerAt("192.0.2.1"))).doesNotContainKey("NET_DEVICES");
        }
    }

    @Test
    void aTransportListThatLeavesNothingStopsStartUpAndIsNamed() {
        assertThatThrownBy(() -> open(Map.of("NIXL_BACKEND", "UCX", "UCX_TLS", "pigeon")))
                .hasFieldOrPropertyWithValue("kind", Kind.UNAVAILABLE)
                .hasMessageContainingAll("UCX_TLS=pigeon", "ucx_info -d");
    }

    @Test
    void aDeviceThatDoesNotExistStopsStartUpAndIsNamed() {
        assertThatThrownBy(() -> open(Map.of("NIXL_BACKEND", "UCX", "UCX_TLS", "tcp", "UCX_NET_DEVICES", "absent0")))
                .hasFieldOrPropertyWithValue("kind", Kind.UNAVAILABLE)
                .hasMessageContaining("UCX_NET_DEVICES=absent0");
    }

    @Test
    void ucxReadsTheProcessEnvironmentWhichWinsOverOurDefaults() throws Exception {
        Map<String, String> environment =
                Map.of("UCX_NET_DEVICES", "lo", "UCX_LOG_LEVEL", "info", "UCX_MM_ERROR_HANDLING", "n");

        assertThat(ChildJvm.run(0, environment, TransferTool.class, "probe"))
                .containsPattern("UCX +INFO")
                .contains("chosen within this node: tcp/lo");
    }

    private static PeerInfo peerAt(String address) {
        return new PeerInfo(1, "", new InetSocketAddress(address, 2), 0, Map.of());
    }

    private static TransferEngine open(Map<String, String> environment) {
        return TransferEngine.open(
                TransferConfig.builder().environment(environment).build());
    }
}
