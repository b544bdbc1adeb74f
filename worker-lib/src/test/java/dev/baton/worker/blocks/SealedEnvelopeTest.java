package dev.baton.worker.blocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Ticket;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.binding.MallocMemory;
import dev.baton.worker.cache.BlockMemory;
import dev.baton.worker.metrics.WorkerMetrics;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two workers' ends of a channel that has one slot. Every test ends with no private memory held. */
@Timeout(180)
class SealedEnvelopeTest {
    private static final int BLOCK_BYTES = 100_000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Set<Long> held = ConcurrentHashMap.newKeySet();
    private final BlockMemory memory = new BlockMemory() {
        private final BlockMemory real = new MallocMemory();

        @Override
        public long allocate(long bytes) {
            long address = real.allocate(bytes);
            held.add(address);
            return address;
        }

        @Override
        public void free(long address) {
            held.remove(address);
            real.free(address);
        }

        @Override
        public ByteBuffer view(long address, long size) {
            return real.view(address, size);
        }
    };

    private final Envelope sender = new SealedEnvelope(memory);
    private final Envelope receiver = new SealedEnvelope(memory);
    private final ChannelOptions options = ChannelOptions.defaults().withSlots(receiver.wireBytes(BLOCK_BYTES), 1);
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final WorkerMetrics metrics = new WorkerMetrics(meters);
    private final BlockingQueue<ArrivedBlock> arrived = new LinkedBlockingQueue<>();
    private final TransferEngine here = engine();
    private final TransferEngine there = engine();
    private final BlockIntake intake = new BlockIntake(there, options, receiver, arrived::add, metrics);

    private static TransferEngine engine() {
        return TransferEngine.open(
                TransferConfig.builder().transport("tcp").peerTimeout(PATIENCE).build());
    }

    @AfterEach
    void close() {
        intake.close();
        here.close();
        there.close();
        await().atMost(PATIENCE).until(held::isEmpty);
    }

    private Destination to(Envelope from, String key) {
        return new Destinations(here, options, from, metrics)
                .to(new Ticket(1, 1, 0, intake.address(), "decode", key), () -> {});
    }

    private static BlockHeader header(int from) {
        return new BlockHeader(1, 1, from, from + 1, CachedTokens.NONE, new BlockHash(2, 3));
    }

    private static CompletableFuture<?> send(Destination destination, int from, LongUnaryOperator export) {
        return await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> destination.trySend(header(from), BLOCK_BYTES, export), Objects::nonNull);
    }

    @Test
    void plainBytesAreOnlyEverInPrivateMemory() throws InterruptedException {
        Destination destination = to(sender, receiver.keyOf(1));
        for (int from = 0; from < 3; from++) {
            send(destination, from, address -> {
                assertThat(held).contains(address);
                memory.view(address, BLOCK_BYTES).putLong(BLOCK_BYTES - 9, 42);
                return BLOCK_BYTES - 1;
            });

            ArrivedBlock block = arrived.take();
            assertThat(block.intact()).isTrue();
            assertThat(block.header()).isEqualTo(header(from));
            assertThat(block.size()).isEqualTo(BLOCK_BYTES - 1);
            assertThat(held).contains(block.address());
            assertThat(memory.view(block.address(), block.size()).getLong(BLOCK_BYTES - 9))
                    .isEqualTo(42);
            block.release().run();
        }
    }

    @Test
    void theKeyOfAnotherTicketOrWorkerOpensNothing() throws InterruptedException {
        for (String key : new String[] {receiver.keyOf(2), sender.keyOf(1)}) {
            send(to(sender, key), 0, address -> BLOCK_BYTES);

            ArrivedBlock block = arrived.take();
            assertThat(block.intact()).isFalse();
            assertThat(block.header().ticket()).isEqualTo(1);
            block.release().run();
        }
    }

    @Test
    void anUnsealedBlockIsNotTakenThoughItsChecksumIsRight() {
        send(to(new PlainEnvelope(), null), 0, address -> BLOCK_BYTES);

        await().atMost(PATIENCE)
                .until(() -> meters.find("baton.blocks.rejected").counters().stream()
                                .mapToDouble(Counter::count)
                                .sum()
                        == 1);
        assertThat(arrived).isEmpty();
    }

    @Test
    void nothingIsSentForATicketOfTheOtherKind() {
        assertThat(to(sender, null).failure()).contains("Only one of the two workers has TLS on");
        assertThat(to(new PlainEnvelope(), receiver.keyOf(1)).failure())
                .contains("Only one of the two workers has TLS on");
    }

    @Test
    void anExportThatFailsGivesItsSlotBack() throws InterruptedException {
        Destination destination = to(sender, receiver.keyOf(1));

        assertThatThrownBy(() -> send(destination, 0, address -> {
                    throw new IllegalArgumentException("no export");
                }))
                .hasMessage("no export");

        send(destination, 0, address -> BLOCK_BYTES);
        arrived.take().release().run();
    }
}
