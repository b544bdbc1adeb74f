package dev.baton.transfer.rdma;

import static dev.baton.transfer.rdma.Rig.failureOf;
import static dev.baton.transfer.spi.Operation.Direction.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.rdma.Rig.Buffer;
import dev.baton.transfer.rdma.Rig.Joined;
import dev.baton.transfer.rdma.binding.DmaBufExporter.DmaBuf;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.rdma.binding.Verbs.Region;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Operation.Range;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Host memory plays the GPU's here, so these show the order of attempts and no more. */
class GpuMemoryInGuest {
    private static final int SIZE = 8192;
    private static final DmaBuf EXPORTED = new DmaBuf(-1, 64);

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void peermemComesFirst() throws Exception {
        var driver = new Driver(true, true);
        writeInto(open(driver));
        assertThat(driver.attempts).containsExactly("peermem");
    }

    @Test
    void withoutPeermemADmaBufIsRegistered() throws Exception {
        var driver = new Driver(false, true);
        writeInto(open(driver));
        assertThat(driver.attempts).containsExactly("peermem", "dmabuf at 64");
    }

    @Test
    void withNeitherTheErrorGivesBothReasonsAndTheRemedy() {
        Backend backend = open(new Driver(false, false));

        TransferException failure = failureOf(() -> rig.buffer(backend, SIZE, MemoryKind.GPU));

        assertThat(failure.kind()).isEqualTo(TransferException.Kind.UNAVAILABLE);
        assertThat(failure).hasMessageContainingAll("ibv_reg_mr failed", "ibv_reg_dmabuf_mr failed", "nvidia-peermem");
    }

    private Backend open(Driver driver) {
        return rig.open(driver.verbs(), (address, length) -> EXPORTED, "DEVICES=rxe1");
    }

    private void writeInto(Backend target) throws Exception {
        Joined joined = rig.join(rig.open(NativeVerbs.load(), "DEVICES=rxe0"), target);
        Buffer from = rig.buffer(joined.initiator(), SIZE);
        Buffer to = rig.buffer(target, SIZE, MemoryKind.GPU);
        joined.post(WRITE, from, to, new Range(0, 0, SIZE)).get(120, SECONDS);
        assertThat(to.bytes()).isEqualTo(from.bytes());
    }

    static final class Driver extends VerbsOverlay {
        final List<String> attempts = new ArrayList<>();
        private final boolean peermem;
        private final boolean dmabuf;

        Driver(boolean peermem, boolean dmabuf) {
            this.peermem = peermem;
            this.dmabuf = dmabuf;
        }

        public Region register(long domain, long address, long length) {
            if (length == SIZE) {
                attempts.add("peermem");
                if (!peermem) {
                    throw new VerbsException("ibv_reg_mr", VerbsException.EINVAL);
                }
            }
            return real.register(domain, address, length);
        }

        /** Soft-RoCE has no dma-buf support, so the real verb gives a real refusal. */
        public Region registerDmaBuf(long domain, int descriptor, long offset, long address, long length) {
            attempts.add("dmabuf at " + offset);
            return dmabuf
                    ? real.register(domain, address, length)
                    : real.registerDmaBuf(domain, descriptor, offset, address, length);
        }
    }
}
