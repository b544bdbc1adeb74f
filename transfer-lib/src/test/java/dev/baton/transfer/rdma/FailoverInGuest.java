package dev.baton.transfer.rdma;

import static dev.baton.transfer.Transport.RDMA;
import static dev.baton.transfer.Transport.TCP;
import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.TransferEngine;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailoverInGuest {
    private static final int BLOCK_BYTES = 50_000;
    private static final int BLOCKS_PER_STAGE = 20;

    @RegisterExtension
    final Rig rig = new Rig();

    private final Queue<String> arrived = new ConcurrentLinkedQueue<>();
    private final Map<Transport, AtomicInteger> carried = Map.of(RDMA, new AtomicInteger(), TCP, new AtomicInteger());
    private final AtomicBoolean stop = new AtomicBoolean();

    @Test
    void aStreamFinishesOverTcpWhenItsLinkGoesDownAndThenReturnsToRdma() throws Exception {
        var options = ChannelOptions.defaults().withSlots(32 << 10, 16);
        BlockListener listener = rig.own(BlockListener.open(engine("rxe1"), options, this::note));
        BlockChannel channel = rig.own(result(BlockChannel.connect(engine("rxe0"), listener.address(), options)));
        // The sender never pauses, so the link goes down under blocks in flight.
        var sender = CompletableFuture.supplyAsync(() -> stream(channel));
        try {
            awaitBlocksOver(RDMA);
            assertThat(carried.get(TCP)).hasValue(0);
            try (var unplugged = Guest.unplug()) {
                awaitBlocksOver(TCP);
            }
            awaitBlocksOver(RDMA);
        } finally {
            stop.set(true);
        }

        List<String> sent = IntStream.range(0, result(sender))
                .mapToObj(number -> number + ":" + Bytes.checksum(Bytes.random(number, BLOCK_BYTES)))
                .toList();
        eventually().until(() -> arrived.size() >= sent.size());
        assertThat(List.copyOf(arrived)).isEqualTo(sent);
    }

    private TransferEngine engine(String device) {
        return rig.own(TransferEngine.open(TransferConfig.builder()
                .transport("rdma,tcp")
                .environment(Map.of("BATON_TRANSFER_RDMA_DEVICES", device))
                .peerTimeout(Waits.CEILING)
                .restPeriod(Duration.ofSeconds(2))
                .build()));
    }

    private int stream(BlockChannel channel) {
        int count = 0;
        for (; !stop.get(); count++) {
            Waits.send(channel, count, Bytes.random(count, BLOCK_BYTES));
        }
        return count;
    }

    private void note(ReceivedBlock block) {
        try (block) {
            arrived.add(ByteBuffer.wrap(block.header()).getInt() + ":" + Bytes.checksum(block.buffers()));
            carried.get(block.transport()).incrementAndGet();
        }
    }

    private void awaitBlocksOver(Transport transport) {
        int goal = carried.get(transport).get() + BLOCKS_PER_STAGE;
        eventually().until(() -> carried.get(transport).get() >= goal);
    }
}
