package dev.baton.transfer.engine;

import static dev.baton.transfer.Transport.RDMA;
import static dev.baton.transfer.Transport.SHM;
import static dev.baton.transfer.Transport.TCP;
import static dev.baton.transfer.Transport.UCX;
import static dev.baton.transfer.Transport.XGMI;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.wire.HostPort;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Which backends an engine starts with, and the table for a request for RDMA. */
class BackendCreationTest extends FakeCluster {
    @Test
    void anActivePortWithoutTheOptInGivesRdmaAlone() {
        assertThat(host("a", RDMA, XGMI).open("rdma").transports()).containsExactly(RDMA);
    }

    @Test
    void anActivePortWithTheOptInGivesXgmiToo() {
        assertThat(host("a", RDMA, XGMI).open("rdma", this::optedIn).transports())
                .containsExactly(RDMA, XGMI);
        assertThat(warnings.lines()).isEmpty();
    }

    @Test
    void anActivePortWithTheOptInButNoGpuGivesRdmaAlone() {
        assertThat(host("a", RDMA).open("rdma", this::optedIn).transports()).containsExactly(RDMA);
    }

    @Test
    void anActivePortIsAdvertisedAsTheRealOne() {
        FakeHost host = host("a", RDMA);
        String address = host.open("rdma").listen((from, message) -> {}).address();
        TransferEngine dialer = host.open("rdma");

        result(result(dialer.connect(address)).route(dialer.transports()));

        assertThat(host.backend(RDMA).lastPeer.rdmaPort())
                .isEqualTo(HostPort.parse(address).port());
    }

    @Test
    void noActivePortWithoutTheOptInNamesTheSetting() {
        for (FakeHost host : new FakeHost[] {host("a"), host("b", XGMI)}) {
            TransferException failure = startFailure(host, "rdma", config -> config);

            assertThat(failure.reason()).contains("no rdma hardware");
            assertThat(failure.remedy())
                    .contains("Fit some rdma.", "MORI_DISABLE_AUTO_XGMI=0", "BATON_TRANSFER_XGMI_FALLBACK");
        }
    }

    @Test
    void xgmiCreatedFirstDoesNotStandInForRdmaWithoutTheOptIn() {
        FakeHost host = host("a", XGMI);

        assertThat(startFailure(host, "xgmi,rdma", config -> config)).hasMessageContaining("MORI_DISABLE_AUTO_XGMI=0");
        assertThat(host.backend(XGMI).closes).hasValue(1);
    }

    @Test
    void xgmiCreatedFirstIsReusedWithTheOptIn() {
        FakeHost host = host("a", XGMI);

        assertThat(host.open("xgmi,rdma", this::optedIn).transports()).containsExactly(XGMI);
        assertThat(host.backend(XGMI).opens).hasValue(1);
        assertThat(warnings.lines()).hasSize(1);
    }

    @Test
    void noActivePortWithTheOptInCreatesXgmiAdvertisesTheSentinelAndWarnsOnce() {
        FakeHost fallenBack = host("a", XGMI);
        FakeHost other = host("a", XGMI);
        TransferEngine target = fallenBack.open("rdma", this::optedIn);
        TransferEngine source = other.open("xgmi");

        assertThat(result(connect(source, target).write(gpuBatch(source, target))))
                .isEqualTo(XGMI);

        assertThat(other.backend(XGMI).lastPeer.rdmaPort()).isEqualTo(1);
        assertThat(warnings.lines()).singleElement().asString().contains("no rdma hardware", "XGMI", "port 1");
        assertThat(fallenBack.fallbacks("no_rdma")).isEqualTo(1);
    }

    @Test
    void noActivePortWithTheOptInButNoGpuPeerAccessSaysSo() {
        assertThat(startFailure(host("a"), "rdma", this::optedIn))
                .hasMessageContainingAll("no rdma hardware", "no usable GPU peer access", "no xgmi hardware");
    }

    @Test
    void aNamedBackendWorksOrStopsStartUpWithReasonAndRemedy() {
        TransferException failure = startFailure(host("a"), "tcp,ucx", config -> config);

        assertThat(failure.reason()).isEqualTo("Transport ucx cannot be used: no ucx hardware");
        assertThat(failure.remedy()).isEqualTo("Fit some ucx.");
    }

    @Test
    void aLibraryThatFailsToLinkIsATypedErrorToo() {
        TransferConfig config = TransferConfig.builder().transport("ucx").build();

        TransferException failure = catchThrowableOfType(
                TransferException.class,
                () -> new TransferEngine(
                        config,
                        Map.of(UCX, context -> {
                            throw new UnsatisfiedLinkError("undefined symbol");
                        }),
                        "a"));

        assertThat(failure).hasMessageContaining("undefined symbol");
    }

    @Test
    void autoOpensEveryUsableBackendButUcx() {
        assertThat(host("a", UCX, RDMA, SHM, XGMI).open("auto").transports()).containsExactly(XGMI, SHM, RDMA, TCP);
        assertThat(host("a").open("auto").transports()).containsExactly(TCP);
    }

    @Test
    void ucxIsUsedWhenNamedOrChosenByNixlBackend() {
        FakeHost host = host("a", UCX, SHM);

        assertThat(host.open("ucx").transports()).containsExactly(UCX);
        assertThat(host.open("auto", config -> config.environment(Map.of("NIXL_BACKEND", "UCX")))
                        .transports())
                .containsExactly(UCX);
    }

    private TransferConfig.Builder optedIn(TransferConfig.Builder config) {
        return config.environment(Map.of("MORI_DISABLE_AUTO_XGMI", "0"));
    }

    private static TransferException startFailure(
            FakeHost host, String transport, UnaryOperator<TransferConfig.Builder> settings) {
        TransferException failure = catchThrowableOfType(TransferException.class, () -> host.open(transport, settings));
        assertThat(failure).extracting(TransferException::kind).isEqualTo(Kind.UNAVAILABLE);
        return failure;
    }
}
