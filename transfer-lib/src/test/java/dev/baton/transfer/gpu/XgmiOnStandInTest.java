package dev.baton.transfer.gpu;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static dev.baton.transfer.gpu.Counts.counts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.LeakCheck;
import dev.baton.transfer.contract.PeerProcess;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Link;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The peer sees the two GPUs in the other order, so every copy crosses between them and no ordinal agrees. */
class XgmiOnStandInTest extends GpuContract {
    @Override
    protected Transport transport() {
        return Transport.XGMI;
    }

    @Override
    protected Map<String, String> environment() {
        return GpuStandIn.HIP.environment();
    }

    @Override
    protected Map<String, String> peerEnvironment() {
        var environment = new HashMap<>(environment());
        environment.put("STAND_IN_VISIBLE_GPUS", "1,0");
        return environment;
    }

    @Test
    void eachLocalGpuOpensThePeersHandleForItself() {
        RegionDescriptor target = remote.allocate(SIZE, MemoryKind.GPU);
        Region onSecondGpu = closeLater(engine.allocateGpu(1, SIZE));

        result(peer.write(all(regionOf(bytes), target)));
        result(peer.read(all(onSecondGpu, target)));

        assertThat(Bytes.get(onSecondGpu)).isEqualTo(bytes);
        assertThat(counts().mappings()).isEqualTo(2);
    }

    @Test
    void neighbouringRangesBecomeOneCopy() {
        RegionDescriptor target = remote.allocate(SIZE, MemoryKind.GPU);
        Batch batch = Batch.between(regionOf(bytes), target);
        for (int at = 0; at < SIZE; at += 100) {
            batch.add(at, at, at == SIZE / 2 ? 99 : 100);
        }
        result(peer.write(batch));
        Counts before = counts();

        result(peer.write(batch));

        assertThat(counts().copies() - before.copies()).isEqualTo(2);
        assertThat(counts().streams()).as("streams are reused").isEqualTo(before.streams());
    }

    @Test
    void aDeadPeersMappingsAreDropped() {
        PeerProcess doomed = closeLater(startPeer(0));
        Peer connection = result(engine.connect(doomed.listen()));
        result(connection.write(all(regionOf(bytes), doomed.allocate(SIZE, MemoryKind.GPU))));
        assertThat(counts().mappings()).isOne();

        doomed.kill();

        eventually().until(() -> counts().mappings() == 0);
    }

    @Test
    void aSharedBootIdIsNotTakenAsProofOfTheSameNode() {
        Backend backend = closeLater(GpuVendor.AMD.open(new BackendContext(config().build(), "", id -> null)));
        byte[] answer = backend.accept(null, new byte[0]).answer();
        Link link = closeLater(backend.connect(null));
        byte[] otherBytes = answer.clone();
        otherBytes[0]++;
        byte[] unknownHandle = answer.clone();
        unknownHandle[16]++;

        assertThatThrownBy(() -> link.establish(otherBytes)).hasMessageContaining("other bytes than it announced");
        assertThatThrownBy(() -> link.establish(unknownHandle)).hasMessageContaining("another PID namespace");
        assertThatThrownBy(() -> link.establish(new byte[3])).hasFieldOrPropertyWithValue("kind", Kind.PROTOCOL);
        link.establish(answer);
    }

    @Test
    void aBackendOpensOnTheGpuThatItWasGiven() {
        TransferConfig config = config().gpuDevice(1).build();
        Backend backend = closeLater(GpuVendor.AMD.open(new BackendContext(config, "", id -> null)));
        byte[] answer = backend.accept(null, new byte[0]).answer();
        RegionKey beacon = RegionKey.decode(Arrays.copyOfRange(answer, 16, answer.length), 16);

        assertThat(backend.describe().get(1)).contains(" at " + beacon.busId());
        closeLater(backend.connect(null)).establish(answer);
    }

    @Test
    void manyConnectionsLeakNothingOnTheHostOrTheGpu() throws IOException {
        peer.close();
        engine.close();

        LeakCheck.assertNoLeak(config().build(), 100);

        eventually().untilAsserted(() -> assertThat(counts()).isEqualTo(new Counts(0, 0, 0, counts().copies())));
    }
}
