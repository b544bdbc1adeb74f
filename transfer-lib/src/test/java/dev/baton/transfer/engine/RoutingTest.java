package dev.baton.transfer.engine;

import static dev.baton.transfer.Transport.RDMA;
import static dev.baton.transfer.Transport.SHM;
import static dev.baton.transfer.Transport.TCP;
import static dev.baton.transfer.Transport.XGMI;
import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.spi.PeerInfo;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which backend carries a batch, and what happens when one fails. */
class RoutingTest extends FakeCluster {
    @Test
    void aPeerThatAdvertisesTheSentinelIsNotOfferedRdma() {
        InetSocketAddress address = InetSocketAddress.createUnresolved("peer", 7000);

        assertThat(new PeerInfo(1, "a", address, 1, Map.of(RDMA, new byte[0])).offers(RDMA))
                .isFalse();
        assertThat(new PeerInfo(1, "a", address, 2, Map.of(RDMA, new byte[0])).offers(RDMA))
                .isTrue();
    }

    @Test
    void rdmaNeverTriesAPeerThatFellBackToXgmi() {
        FakeHost withNic = host("a", RDMA);
        TransferEngine source = withNic.open("rdma");
        TransferEngine target = host("b", XGMI).open("rdma", config -> config.xgmiFallback(true));

        assertThat(failure(connect(source, target).write(hostBatch(source, target)))
                        .kind())
                .isEqualTo(Kind.NO_ROUTE);
        assertThat(withNic.backend(RDMA).links).hasValue(0);
    }

    @Test
    void aRouteThatHasWorkedStillPassesCanHandle() {
        FakeHost host = host("a", RDMA);
        TransferEngine source = host.open("rdma");
        TransferEngine target = host("b", RDMA).open("rdma");
        Peer peer = connect(source, target);
        Batch batch = hostBatch(source, target);
        result(peer.write(batch));

        host.backend(RDMA).handles = false;

        assertThat(failure(peer.write(batch)).kind()).isEqualTo(Kind.NO_ROUTE);
    }

    @Test
    void aPeerOnAnotherNodeIsATypedErrorUnderXgmiAlone() {
        TransferEngine source = host("a", XGMI).open("xgmi");
        TransferEngine target = host("b", XGMI).open("xgmi");

        TransferException failure = failure(connect(source, target).write(gpuBatch(source, target)));

        assertThat(failure.kind()).isEqualTo(Kind.NO_ROUTE);
        assertThat(failure).hasMessageContainingAll("xgmi", "another node");
    }

    @Test
    void autoPicksGpuCopyForGpuMemoryAndSharedMemoryForHostMemory() {
        TransferEngine source = host("a", XGMI, SHM, RDMA).open("auto");
        TransferEngine target = host("a", XGMI, SHM, RDMA).open("auto");
        Peer peer = connect(source, target);

        assertThat(result(peer.write(gpuBatch(source, target)))).isEqualTo(XGMI);
        assertThat(result(peer.write(hostBatch(source, target)))).isEqualTo(SHM);
        assertThat(warnings.lines()).isEmpty();
    }

    @Test
    void autoPicksForEachPeer() {
        TransferEngine source = host("a", SHM, RDMA).open("auto");
        TransferEngine withNic = host("b", RDMA).open("auto");
        TransferEngine plain = host("c").open("auto");

        assertThat(result(connect(source, withNic).write(hostBatch(source, withNic))))
                .isEqualTo(RDMA);
        assertThat(result(connect(source, plain).write(hostBatch(source, plain))))
                .isEqualTo(TCP);
    }

    @Test
    void anEqualBootIdIsNotTakenAsProofOfOneNode() {
        FakeHost container = host("a", SHM, RDMA);
        container.backend(SHM).setDown(true);
        TransferEngine source = container.open("auto");
        TransferEngine target = host("a", SHM, RDMA).open("auto");

        assertThat(result(connect(source, target).write(hostBatch(source, target))))
                .isEqualTo(RDMA);
    }

    @Test
    void aFabricThatDropsFullPacketsIsNotChosen() {
        FakeHost host = host("a", RDMA);
        host.backend(RDMA).fails = operation -> operation.ranges().get(0).length() > 2048;
        TransferEngine source = host.open("rdma,tcp");
        TransferEngine target = host("b", RDMA).open("rdma,tcp");

        assertThat(result(connect(source, target).write(hostBatch(source, target))))
                .isEqualTo(TCP);
    }

    @Test
    void endingOnTcpWarnsOnceWithEachBetterBackendsReason() {
        FakeHost host = host("a", SHM, RDMA);
        host.backend(RDMA).setDown(true);
        TransferEngine source = host.open("auto");
        TransferEngine target = host("b", RDMA).open("auto");
        Peer peer = connect(source, target);

        for (int i = 0; i < 3; i++) {
            assertThat(result(peer.write(hostBatch(source, target)))).isEqualTo(TCP);
        }

        assertThat(warnings.lines())
                .singleElement()
                .asString()
                .contains(
                        "xgmi: no xgmi hardware",
                        "cuda-ipc: no cuda-ipc hardware",
                        "shm: the peer does not offer it",
                        "rdma: The fake link is down");
        assertThat(host.fallbacks("only_tcp")).isEqualTo(1);
    }

    @Test
    void aBackendThatFailsRestsWhileTheNextCarriesTheTraffic() {
        FakeHost host = host("a", RDMA);
        TransferEngine source = host.open("rdma,tcp", config -> config.restPeriod(Duration.ofHours(1)));
        TransferEngine target = host("b", RDMA).open("rdma,tcp");
        Peer peer = connect(source, target);
        Batch batch = hostBatch(source, target);
        assertThat(result(peer.write(batch))).isEqualTo(RDMA);

        host.backend(RDMA).setDown(true);
        assertThat(failure(peer.write(batch)).kind()).isEqualTo(Kind.LINK_FAILED);
        host.backend(RDMA).setDown(false);

        assertThat(result(peer.write(batch))).isEqualTo(TCP);
        assertThat(result(peer.read(batch))).isEqualTo(TCP);
        assertThat(host.backend(RDMA).links).hasValue(1);
        assertThat(host.fallbacks("link_failed")).isEqualTo(1);
        assertThat(host.meters.get("baton.transfer.bytes").counters())
                .map(bytes -> bytes.getId().getTag("transport") + " "
                        + bytes.getId().getTag("direction") + " " + bytes.count())
                .containsExactlyInAnyOrder("rdma write 100.0", "rdma read 0.0", "tcp write 100.0", "tcp read 100.0");
    }

    @Test
    void aRestedBackendIsProbedAgainAndUsedOnlyOnceItWorks() {
        FakeHost host = host("a", RDMA);
        TransferEngine source = host.open("rdma,tcp", config -> config.restPeriod(Duration.ofMillis(20)));
        TransferEngine target = host("b", RDMA).open("rdma,tcp");
        Peer peer = connect(source, target);
        Batch batch = hostBatch(source, target);
        host.backend(RDMA).setDown(true);

        eventually().until(() -> {
            assertThat(result(peer.write(batch))).isEqualTo(TCP);
            return host.backend(RDMA).links.get() >= 3;
        });
        host.backend(RDMA).setDown(false);

        eventually().until(() -> result(peer.write(batch)) == RDMA);
    }

    @Test
    void theOnlyBackendIsTriedAgainWithoutARest() {
        FakeHost host = host("a", RDMA);
        TransferEngine source = host.open("rdma", config -> config.restPeriod(Duration.ofHours(1)));
        TransferEngine target = host("b", RDMA).open("rdma");
        Peer peer = connect(source, target);
        Batch batch = hostBatch(source, target);
        host.backend(RDMA).setDown(true);
        assertThat(failure(peer.write(batch))).hasMessageContaining("The fake link is down");

        host.backend(RDMA).setDown(false);

        assertThat(result(peer.write(batch))).isEqualTo(RDMA);
    }

    @Test
    void aLinkThatStandsStillFailsAlthoughItsPeerIsAlive() {
        FakeHost host = host("a", RDMA);
        TransferEngine source = host.open("rdma,tcp", config -> config.peerTimeout(Duration.ofSeconds(3)));
        TransferEngine target = host("b", RDMA).open("rdma,tcp");
        Peer peer = connect(source, target);
        Batch batch = hostBatch(source, target);
        result(peer.write(batch));

        host.backend(RDMA).holding = true;

        assertThat(failure(peer.write(batch))).hasMessageContaining("stood still");
        assertThat(result(peer.write(batch))).isEqualTo(TCP);
    }

    @Test
    void memoryThatCannotBePinnedNamesTheRemedy() {
        FakeHost host = host("a", RDMA);
        host.backend(RDMA).maxRegistrationBytes = PeerLink.PROBE_BYTES;
        TransferEngine source = host.open("rdma");
        TransferEngine target = host("b", RDMA).open("rdma");
        Batch batch = Batch.between(
                closeLater(source.allocate(PeerLink.PROBE_BYTES + 1)),
                closeLater(target.allocate(1)).descriptor());

        assertThat(failure(connect(source, target).write(batch)).remedy()).isEqualTo("Raise the memlock limit.");
    }
}
