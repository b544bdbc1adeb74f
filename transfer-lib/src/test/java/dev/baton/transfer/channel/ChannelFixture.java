package dev.baton.transfer.channel;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.FakeCluster;
import dev.baton.transfer.engine.TransferEngine;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A channel with a ring of four slots, whose blocks hold bytes that follow from their number. */
abstract class ChannelFixture extends FakeCluster {
    static final int SLOT = 2000;
    static final int RING = 4 * SLOT;
    static final ChannelOptions OPTIONS =
            ChannelOptions.defaults().withSlots(SLOT, 4).withMaxBlockBytes(10 * RING);

    final Queue<ReceivedBlock> arrived = new ConcurrentLinkedQueue<>();
    BlockListener listener;
    BlockChannel channel;

    void open(TransferEngine sender, TransferEngine receiver, ChannelOptions senderOptions) {
        listener = BlockListener.open(receiver, OPTIONS, arrived::add);
        channel = closeLater(result(BlockChannel.connect(sender, listener.address(), senderOptions)));
    }

    CompletableFuture<Transport> send(int number, int size) {
        return Waits.send(channel, number, Bytes.random(number, size));
    }

    /** The next block, which must be this one. The caller closes it, or the end of the test does. */
    ReceivedBlock take(int number, int size) {
        ReceivedBlock block = closeLater(eventually().until(arrived::poll, Objects::nonNull));
        assertIntact(block, number, size);
        return block;
    }

    /** Sends one block and closes it on arrival. */
    Transport roundTrip(int number, int size) {
        Transport reported = result(send(number, size));
        try (ReceivedBlock block = take(number, size)) {
            assertThat(block.transport()).isEqualTo(reported);
        }
        return reported;
    }

    static void assertIntact(ReceivedBlock block, int number, int size) {
        assertThat(ByteBuffer.wrap(block.header()).getInt()).isEqualTo(number);
        assertThat(block.size()).isEqualTo(size);
        assertThat(Bytes.checksum(block.buffers())).isEqualTo(Bytes.checksum(Bytes.random(number, size)));
    }
}
