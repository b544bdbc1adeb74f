package dev.baton.transfer.gpu;

import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.TransferContract;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Listener;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The contract, and what a GPU peer copy adds to it. It needs one GPU, real or not. */
abstract class GpuContract extends TransferContract {
    static final int SIZE = 10_000;

    final byte[] bytes = Bytes.random(7, SIZE);

    @Test
    void regionsInTheMiddleOfOneAllocationAreEachFoundAtTheirOffset() {
        RegionDescriptor whole = remote.allocate(5 * SIZE, MemoryKind.GPU);
        List<RegionDescriptor> parts =
                List.of(remote.registerPart(whole, 1234, SIZE), remote.registerPart(whole, 3 * SIZE, SIZE));
        byte[] expected = new byte[5 * SIZE];
        System.arraycopy(bytes, 0, expected, 1234, SIZE);
        System.arraycopy(bytes, 0, expected, 3 * SIZE, SIZE);
        Region local = regionOf(bytes);

        parts.forEach(part -> result(peer.write(all(local, part))));
        remote.closeRegion(parts.get(0));
        result(peer.write(all(local, parts.get(1))));
        remote.closeRegion(parts.get(1));

        assertThat(remote.checksum(whole)).isEqualTo(Bytes.checksum(expected));
    }

    @Test
    void hostMemoryCanBeTheLocalSide() {
        Region source = closeLater(engine.allocate(SIZE));
        Region readBack = closeLater(engine.allocate(SIZE));
        Bytes.put(source, bytes);
        RegionDescriptor target = remote.allocate(SIZE, MemoryKind.GPU);

        result(peer.write(all(source, target)));
        result(peer.read(all(readBack, target)));

        assertThat(remote.checksum(target)).isEqualTo(Bytes.checksum(bytes));
        assertThat(Bytes.get(readBack)).isEqualTo(bytes);
    }

    @Test
    void aPeersHostMemoryHasNoRoute() {
        RegionDescriptor target = remote.allocate(SIZE, MemoryKind.HOST);

        assertThat(failure(peer.write(all(regionOf(bytes), target))).kind()).isEqualTo(Kind.NO_ROUTE);
    }

    @Test
    void anEngineInTheSameProcessIsReachedWithoutOpeningItsHandle() {
        TransferEngine other = closeLater(TransferEngine.open(config().build()));
        Listener listener = closeLater(other.listen((from, message) -> {}));
        Region target = allocate(other, SIZE);
        Peer neighbour = closeLater(result(engine.connect(listener.address())));

        result(neighbour.write(all(regionOf(bytes), target.descriptor())));

        assertThat(Bytes.get(target)).isEqualTo(bytes);
    }

    @Test
    void aRegionThatRunsPastItsAllocationIsRefused() {
        Region tooLong = closeLater(engine.registerGpu(0, regionOf(bytes).address(), 1L << 40));

        assertThat(failure(peer.write(all(tooLong, remote.allocate(SIZE, MemoryKind.GPU)))))
                .hasMessageContaining("past the end of its allocation");
    }

    @Test
    void memoryThatNoGpuHasIsRefusedWithTheCause() {
        assertThatThrownBy(() -> engine.allocateGpu(999, SIZE)).hasMessageContaining("GPU 999 does not exist");
        assertThatThrownBy(() -> engine.allocateGpu(0, 1L << 40)).hasFieldOrPropertyWithValue("kind", Kind.EXHAUSTED);
    }

    static Batch all(Region local, RegionDescriptor remote) {
        return Batch.between(local, remote).add(0, 0, SIZE);
    }
}
