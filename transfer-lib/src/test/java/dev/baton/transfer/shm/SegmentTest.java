package dev.baton.transfer.shm;

import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.Suite;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.binding.SharedFile;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.FakeCluster;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.spi.Allocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SegmentTest extends FakeCluster {
    private static final int SIZE = 8192;
    /** Where a key holds the owner's process id: after the stamp. */
    private static final int PID_AT = 16;

    private Path folder;

    @BeforeEach
    void makeFolder() throws IOException {
        Suite.require(SharedFile.supported(), "shared memory needs Linux");
        folder = Files.createTempDirectory(Path.of("/dev/shm"), "segment-test");
        closeLater(() -> Files.delete(folder));
    }

    @Test
    void isOwnerOnlyAndNamedOnlyUntilAPeerHasMappedIt() throws IOException {
        Segment segment = segmentIn(folder);
        assertThat(folder).isEmptyDirectory();

        byte[] key = segment.key();
        Path name = folder.toFile().listFiles()[0].toPath();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(name)))
                .isEqualTo("rw-------");
        // As in another PID namespace, where only the name can lead to it.
        ByteBuffer.wrap(key).putLong(PID_AT, -1);

        assertShared(segment, key);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aSecondPeerMapsItAfterTheNameHasGone() {
        Segment segment = segmentIn(folder);

        assertShared(segment, segment.key());
        assertShared(segment, segment.key());
    }

    @Test
    void isMadeOutsideAFolderThatCannotHoldIt() {
        Segment segment = segmentIn(folder.resolve("missing"));

        assertShared(segment, segment.key());
    }

    @Test
    void aSizeThatCannotBeBackedIsAnErrorUpFront() {
        assertThatThrownBy(() -> new Segment(folder.resolve("missing"), 1L << 50, address -> {}))
                .hasMessageContainingAll("Cannot reserve", "--shm-size");
    }

    @Test
    void anotherFileAtTheSameDescriptorIsNotTakenForIt() {
        byte[] key = segmentIn(folder).key();
        key[0]++;

        assertThatThrownBy(() -> Segment.open(folder, SIZE, key)).hasMessageContaining("not visible here");
    }

    @Test
    void aTargetThatIsNotInSharedMemoryGoesOverTheNextTransport() {
        TransferConfig config = TransferConfig.builder().transport("shm,tcp").build();
        TransferEngine source = closeLater(TransferEngine.open(config));
        TransferEngine target = closeLater(TransferEngine.open(config));
        Region local = closeLater(source.register(ByteBuffer.allocateDirect(8)));
        Region ordinary = closeLater(target.register(ByteBuffer.allocateDirect(8)));
        Region shared = closeLater(target.allocate(8));
        Peer peer = connect(source, target);

        assertThat(result(peer.write(Batch.between(local, ordinary.descriptor()).add(0, 0, 8))))
                .isEqualTo(Transport.TCP);
        assertThat(result(peer.write(Batch.between(local, shared.descriptor()).add(0, 0, 8))))
                .isEqualTo(Transport.SHM);
    }

    private Segment segmentIn(Path where) {
        return closeLater(new Segment(where, SIZE, address -> {}));
    }

    private void assertShared(Segment segment, byte[] key) {
        try (Allocation mapping = Segment.open(folder, SIZE, key)) {
            ByteBuffer own = HostMemory.view(segment.address(), SIZE);
            long changed = own.getLong(SIZE - 8) + 1;
            HostMemory.view(mapping.address(), SIZE).putLong(SIZE - 8, changed);
            assertThat(own.getLong(SIZE - 8)).isEqualTo(changed);
        }
    }
}
