package dev.baton.worker.blocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Ticket;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.metrics.WorkerMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class DestinationsTest {
    private static final int BLOCK_BYTES = 4 << 20;
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final ChannelOptions OPTIONS = ChannelOptions.defaults().withSlots(BLOCK_BYTES, 4);
    private static final BlockHeader HEADER = new BlockHeader(1, 1, 0, 64, CachedTokens.NONE, new BlockHash(0, 0));

    @AutoClose
    private final TransferEngine here = engine(0);

    private final Destinations destinations =
            new Destinations(here, OPTIONS, new PlainEnvelope(), new WorkerMetrics(new SimpleMeterRegistry()));
    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong intactBytes = new AtomicLong();
    private final Set<Long> slotsUsed = ConcurrentHashMap.newKeySet();

    private static TransferEngine engine(int port) {
        return TransferEngine.open(TransferConfig.builder()
                .transport("tcp")
                .port(port)
                .peerTimeout(PATIENCE)
                .build());
    }

    private BlockListener listen(TransferEngine engine) {
        return BlockListener.open(engine, OPTIONS, block -> {
            slotsUsed.add(block.address());
            intactBytes.addAndGet(BlockHeader.isIntact(block.header(), block.buffers()) ? block.size() : 0);
            block.close();
        });
    }

    private Destination to(BlockListener listener) {
        return destinations.to(new Ticket(1, 1, 0, listener.address(), "decode"), wakeUps::release);
    }

    private CompletableFuture<?> send(Destination destination) throws InterruptedException {
        CompletableFuture<?> sent;
        while ((sent = destination.trySend(HEADER, BLOCK_BYTES, address -> BLOCK_BYTES - 1)) == null) {
            assertThat(destination.failure()).isNull();
            wakeUps.acquire();
        }
        return sent;
    }

    @Test
    void aHandOverOfMoreThanTwoGibibytesPassesThroughAFewSlots() throws Exception {
        try (TransferEngine there = engine(0);
                BlockListener listener = listen(there)) {
            Destination destination = to(listener);
            for (int block = 0; block < 520; block++) {
                send(destination);
            }

            await().atMost(PATIENCE).until(() -> intactBytes.get() == 520L * (BLOCK_BYTES - 1));
            assertThat(slotsUsed).hasSizeLessThanOrEqualTo(OPTIONS.slots());
            assertThat(destinations.speeds()).containsOnlyKeys("decode");
            assertThat(destinations.transports()).containsExactly(Map.entry("decode", "tcp"));
        }
    }

    @Test
    void afterAConnectionIsLostTheNextPromptConnectsAfresh() throws Exception {
        int port = freePort();
        for (int round = 1; round <= 2; round++) {
            Destination destination;
            try (TransferEngine there = engine(port);
                    BlockListener listener = listen(there)) {
                destination = to(listener);
                send(destination).join();
                long expected = round * (BLOCK_BYTES - 1L);
                await().atMost(PATIENCE).until(() -> intactBytes.get() == expected);
            }
            await().atMost(PATIENCE).until(() -> destination.failure() != null);
        }
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
