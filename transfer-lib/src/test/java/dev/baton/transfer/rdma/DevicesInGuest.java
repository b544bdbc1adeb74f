package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.rdma.Rig.failureOf;
import static dev.baton.transfer.spi.Operation.Direction.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.spi.Backend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevicesInGuest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final Verbs real = NativeVerbs.load();

    @Test
    void eachDeviceIsListedWithItsLimitsDepthsAndIpv4Gid() {
        assertThat(String.join("\n", rig.open(real).describe()))
                .contains("rxe0: read depths 16 responder / 16 initiator from max_res_rd_atom 258048")
                .containsPattern("rxe0 port 1: RoCE v2, GID \\d \\(192.0.2.1\\), MTU 4096, max_msg_sz 8388608")
                .containsPattern("rxe1 port 1: RoCE v2, GID \\d \\(192.0.2.2\\)");
    }

    @Test
    void filtersChooseTheDevicePortAndGid() {
        assertThat(String.join(
                        "\n",
                        rig.open(real, "DEVICES=^rxe1", "DEVICE_PORT=1", "GID_INDEX=0")
                                .describe()))
                .contains("rxe0 port 1: RoCE v2, GID 0 ")
                .doesNotContain("rxe1");
    }

    @Test
    void aFilterThatMatchesNothingNamesItsSetting() {
        assertThat(failureOf(() -> rig.open(real, "DEVICES=mlx5_0")))
                .hasMessageContainingAll("rxe0, rxe1", "BATON_TRANSFER_RDMA_DEVICES");
        assertThat(failureOf(() -> rig.open(real, "DEVICE_PORT=2")))
                .hasMessageContainingAll("rxe0 has no port 2", "BATON_TRANSFER_RDMA_DEVICE_PORT");
        assertThat(failureOf(() -> rig.open(real, "GID_INDEX=9")))
                .hasMessageContainingAll("has no GID 9", "BATON_TRANSFER_RDMA_GID_INDEX");
    }

    @Test
    void aPortThatIsDownIsNamedAndWorksOnceItIsUp() throws Exception {
        Backend early = rig.open(real, "DEVICES=rxe1");
        try (var unplugged = Guest.unplug()) {
            eventually().until(() -> !Guest.isActive(1));
            TransferException failure = failureOf(() -> rig.open(real, "DEVICES=rxe1"));
            assertThat(failure.kind()).isEqualTo(Kind.UNAVAILABLE);
            assertThat(failure).hasMessageContainingAll("rxe1 port 1 is down", "Bring the link up");
            assertThat(failureOf(() -> early.connect(Rig.PEER)).kind()).isEqualTo(Kind.LINK_FAILED);
        }
        rig.copy(rig.join(early, rig.open(real, "DEVICES=rxe0")), WRITE, 1, 100);
    }

    /** The guest's JVM runs without IPC_LOCK, which would lift the limit. */
    @Test
    void tooLittleMemlockIsNamedWithTheLimitAndTheRemedy() throws Exception {
        Backend backend = rig.open(real);
        try {
            setMemlock("1048576");
            TransferException failure = failureOf(() -> rig.buffer(backend, 768 << 10));
            assertThat(failure.kind()).isEqualTo(Kind.EXHAUSTED);
            assertThat(failure).hasMessageContainingAll("with rxe1", "memlock limit is 1048576 bytes", "ulimit -l");
            rig.buffer(backend, 400 << 10); // fits only if the first device's half was unpinned

            setMemlock("0");
            assertThat(failureOf(() -> rig.open(real))).hasMessageContainingAll("memlock limit is 0", "IPC_LOCK");
        } finally {
            setMemlock("unlimited");
        }
    }

    private static void setMemlock(String soft) throws Exception {
        Guest.run("prlimit", "--pid=" + ProcessHandle.current().pid(), "--memlock=" + soft + ":");
    }
}
