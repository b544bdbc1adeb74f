package dev.baton.transfer.shm;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.Suite;
import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.binding.SharedFile;
import dev.baton.transfer.engine.FakeCluster;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShmLinkTest extends FakeCluster {
    private static final Path FOLDER = Path.of("/dev/shm");
    private static final byte[] BYTES = {1, 2, 3};

    private ShmLink link;
    private Memory local;
    private Memory remote;
    private Attachment attachment;

    @BeforeEach
    void openLink() {
        Suite.require(SharedFile.supported(), "shared memory needs Linux");
        Allocation source = closeLater(HostMemory.allocate(BYTES.length));
        HostMemory.view(source.address(), BYTES.length).put(BYTES);
        Segment target = closeLater(new Segment(FOLDER, BYTES.length, address -> {}));
        local = new Memory(1, source.address(), BYTES.length, MemoryKind.HOST, 0);
        remote = new Memory(3, target.address(), BYTES.length, MemoryKind.HOST, 0);
        link = new ShmLink(FOLDER);
        attachment = closeLater(link.attach(remote, target.key()));
        closeLater(link).establish(new byte[0]);
    }

    @Test
    void aSecondBatchIsCopiedBesideTheFirstButReportedAfterIt() {
        HeldByte held = closeLater(new HeldByte(0));
        CompletableFuture<Void> first = write(held);
        CompletableFuture<Void> second = write(List.of(new Range(1, 1, 1)));
        HeldByte next = closeLater(new HeldByte(2));
        CompletableFuture<Void> third = write(next);

        result(next.reached);
        assertThat(arrived()).containsExactly(0, 2, 0);
        assertThat(second).isNotDone();

        held.close();
        next.close();
        result(CompletableFuture.allOf(first, second, third));
        assertThat(arrived()).isEqualTo(BYTES);
    }

    @Test
    void closingWaitsForBothCopiesAndFailsTheBatchThatHadNotStarted() {
        HeldByte one = closeLater(new HeldByte(0));
        HeldByte other = closeLater(new HeldByte(1));
        CompletableFuture<Void> started = CompletableFuture.allOf(write(one), write(other));
        CompletableFuture<Void> queued = write(List.of(new Range(2, 2, 1)));
        result(CompletableFuture.allOf(one.reached, other.reached));

        var closer = new Thread(link::close);
        closer.start();
        eventually().until(() -> closer.getState() == Thread.State.WAITING);
        one.close();
        other.close();

        assertThatThrownBy(() -> result(queued)).hasMessageContaining("link is closed");
        assertThat(started).isCompleted();
        assertThat(arrived()).containsExactly(1, 2, 0);
    }

    private CompletableFuture<Void> write(List<Range> ranges) {
        var registration = new ShmBackend("node", FOLDER).register(local);
        return link.post(new Operation(Direction.WRITE, local, registration, remote, attachment, ranges));
    }

    private byte[] arrived() {
        ByteBuffer target = HostMemory.view(remote.address(), BYTES.length);
        byte[] bytes = new byte[BYTES.length];
        target.get(bytes);
        return bytes;
    }

    /** One range, which stops the thread that reads it until this is closed. */
    private static final class HeldByte extends AbstractList<Range> implements AutoCloseable {
        final CompletableFuture<Void> reached = new CompletableFuture<>();
        private final CompletableFuture<Void> released = new CompletableFuture<>();
        private final int offset;

        HeldByte(int offset) {
            this.offset = offset;
        }

        @Override
        public Range get(int index) {
            reached.complete(null);
            result(released);
            return new Range(offset, offset, 1);
        }

        @Override
        public int size() {
            return 1;
        }

        @Override
        public void close() {
            released.complete(null);
        }
    }
}
