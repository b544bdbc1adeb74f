package dev.baton.transfer.gpu;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.gpu.Counts.counts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.GpuStandIn;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.ContractFixture;
import dev.baton.transfer.contract.PeerProcess;
import dev.baton.transfer.contract.Warnings;
import dev.baton.transfer.engine.Listener;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** This process owns the GPU memory, and a second one has it open when it freezes. */
class SilentPeerTest extends ContractFixture {
    private static final int SIZE = 10_000;

    @Override
    protected Transport transport() {
        return Transport.XGMI;
    }

    @Override
    protected Map<String, String> environment() {
        return GpuStandIn.HIP.environment();
    }

    @Test
    void memoryThatALivePeerLetsGoOfIsFreedByTheTimeItsRegionHasClosed() {
        Region region = allocate(engine, SIZE);
        remote.open(listen(engine).address(), region.descriptor());
        long before = counts().allocations();

        region.close();

        assertThat(counts().allocations()).isEqualTo(before - 1);
    }

    @Test
    void aFrozenPeerKeepsWhatItHasOpenUntilItWakesAndLetsGo() {
        TransferEngine owner = impatientEngine();
        Region kept = allocate(owner, SIZE);
        Region callers = owner.registerGpu(0, allocate(engine, SIZE).address(), SIZE);
        Region unopened = allocate(owner, SIZE);
        String listener = listen(owner).address();
        remote.open(listener, kept.descriptor());
        remote.open(listener, callers.descriptor());
        long before = counts().allocations();

        remote.freeze();
        try (var warnings = new Warnings()) {
            kept.close();
            unopened.close();
            assertThatThrownBy(callers::close)
                    .hasFieldOrPropertyWithValue("kind", Kind.PEER_LOST)
                    .hasMessageContaining("Neither free nor reuse");

            assertThat(counts().allocations())
                    .as("only the unopened one is freed")
                    .isEqualTo(before - 1);
            assertThat(warnings.lines())
                    .anyMatch(line -> line.contains("still has 2097152 bytes of closed GPU memory"));
        } finally {
            remote.thaw();
        }

        eventually().until(() -> counts().allocations() == before - 2);
    }

    @Test
    void atTheLimitNothingMoreIsAllocatedUntilTheFrozenPeerDies() {
        PeerProcess doomed = closeLater(startPeer(0));
        Region kept = closeLater(engine.allocateGpu(0, Quarantine.MAX_BYTES));
        Listener listener = listen(engine);
        doomed.open(listener.address(), kept.descriptor());
        long before = counts().allocations();

        doomed.freeze();
        try {
            listener.close();
            kept.close();

            assertThat(counts().allocations()).isEqualTo(before);
            assertThatThrownBy(() -> engine.allocateGpu(0, SIZE))
                    .hasFieldOrPropertyWithValue("kind", Kind.EXHAUSTED)
                    .hasMessageContaining("Silent peers keep");
        } finally {
            doomed.kill();
        }

        eventually().until(() -> counts().allocations() == before - 1);
        assertThat(allocate(engine, SIZE).size()).isEqualTo(SIZE);
    }

    @Test
    void aPeerThatWakesLateCannotOpenAWithdrawnHandle() {
        HandleLock owner = HandleLock.create(7);
        var key = new RegionKey(7, SIZE, 0, owner.address(), new byte[0], "");
        HandleLock.share(key).close();

        assertThat(owner.tryWithdraw()).isTrue();
        closeLater(HandleLock.create(8)); // likely under the same descriptor

        assertThatThrownBy(() -> HandleLock.share(key)).hasFieldOrPropertyWithValue("kind", Kind.LINK_FAILED);
    }

    private TransferEngine impatientEngine() {
        return closeLater(
                TransferEngine.open(config().peerTimeout(shortPeerTimeout()).build()));
    }

    private Listener listen(TransferEngine owner) {
        return closeLater(owner.listen((from, message) -> {}));
    }
}
