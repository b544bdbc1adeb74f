package dev.baton.transfer.engine;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.contract.Warnings;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;

/** Engines of one process on {@link FakeHost}s. Every test ends with all memory freed. */
public abstract class FakeCluster {
    protected final Warnings warnings = new Warnings();

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final long mappedBefore = HostMemory.mappedBytes();

    protected final FakeHost host(String node, Transport... hardware) {
        return closeLater(new FakeHost(node, hardware));
    }

    protected final <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    protected final Peer connect(TransferEngine from, TransferEngine to) {
        return result(from.connect(to.listen((connection, message) -> {}).address()));
    }

    /** A small batch between fresh host regions. */
    protected final Batch hostBatch(TransferEngine from, TransferEngine to) {
        return Batch.between(
                        closeLater(from.allocate(100)),
                        closeLater(to.allocate(100)).descriptor())
                .add(0, 0, 100);
    }

    protected final Batch gpuBatch(TransferEngine from, TransferEngine to) {
        return Batch.between(
                        closeLater(from.allocateGpu(0, 100)),
                        closeLater(to.allocateGpu(0, 100)).descriptor())
                .add(0, 0, 100);
    }

    @AfterEach
    final void closeEverything() throws Exception {
        try (warnings) {
            while (!opened.isEmpty()) {
                opened.pop().close();
            }
        }
        eventually().untilAsserted(() -> assertThat(HostMemory.mappedBytes()).isLessThanOrEqualTo(mappedBefore));
    }
}
