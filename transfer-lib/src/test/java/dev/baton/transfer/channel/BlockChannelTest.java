package dev.baton.transfer.channel;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.engine.FakeHost;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.TransferEngine;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Credit, and who owns which memory. */
class BlockChannelTest extends ChannelFixture {
    private final FakeHost host = host("a");
    private final TransferEngine sender = host.open("tcp");
    private final TransferEngine receiver = host.open("tcp");

    @BeforeEach
    void open() {
        open(sender, receiver, ChannelOptions.defaults());
    }

    @Test
    void creditRunsOutAndReturnsInAnyOrderWithACallback() {
        var callbacks = new AtomicInteger();
        channel.onCredit(callbacks::incrementAndGet);
        IntStream.range(0, 4).forEach(i -> send(i, SLOT));
        List<ReceivedBlock> held =
                IntStream.range(0, 4).mapToObj(i -> take(i, SLOT)).toList();
        assertThat(channel.tryReserve(1)).isNull();

        held.get(2).close();

        eventually().until(() -> callbacks.get() == 1);
        assertThat(channel.tryReserve(SLOT + 1)).isNull();
        roundTrip(4, SLOT);
        List.of(0, 1, 3).forEach(i -> assertIntact(held.get(i), i, SLOT));
    }

    @Test
    void aLargeBlockWaitsForNeighbouringSlots() {
        IntStream.range(0, 4).forEach(i -> send(i, 1));
        List<ReceivedBlock> held =
                IntStream.range(0, 4).mapToObj(i -> take(i, 1)).toList();
        var callbacks = new AtomicInteger();
        channel.onCredit(callbacks::incrementAndGet);
        held.get(0).close();
        held.get(2).close();
        eventually().until(() -> callbacks.get() == 2);
        assertThat(channel.tryReserve(2 * SLOT)).isNull();

        held.get(3).close();

        roundTrip(4, 2 * SLOT);
        assertIntact(held.get(1), 1, 1);
    }

    @Test
    void oneBlockLargerThanTheRingMayBeOutstandingBesideSmallOnes() {
        send(0, 10 * RING);
        send(1, RING);
        ReceivedBlock oversize = take(0, 10 * RING);
        take(1, RING);
        assertThat(channel.tryReserve(RING + 1)).isNull();

        oversize.close();

        roundTrip(2, RING + 1);
    }

    @Test
    void aBlockPastTheReceiversLimitIsRefusedAndTheChannelGoesOn() {
        assertThatThrownBy(() -> channel.tryReserve(10 * RING + 1)).hasMessageContaining("limit of " + 10 * RING);

        roundTrip(0, 1);
    }

    @Test
    void anAbandonedReservationReturnsItsCreditAndSendsNothing() {
        for (int size : new int[] {RING, RING + 1}) {
            Reservation abandoned = channel.tryReserve(size);
            assertThat(channel.tryReserve(size)).isNull();

            abandoned.close();

            assertThatThrownBy(() -> abandoned.send(new byte[0])).isInstanceOf(IllegalStateException.class);
            roundTrip(size, size);
        }
    }

    @Test
    void blocksArriveInTheOrderOfSendingAndMayBeShorterThanReserved() {
        Reservation reservedFirst = channel.tryReserve(SLOT);
        reservedFirst.buffers().get(0).put(Bytes.random(1, 10));

        send(0, SLOT);
        reservedFirst.send(new byte[] {0, 0, 0, 1}, 10);

        take(0, SLOT);
        take(1, 10);
    }

    @Test
    void aHeldBlockAndAReservationOutliveBothEngines() {
        send(0, SLOT);
        ReceivedBlock held = take(0, SLOT);
        Reservation reserved = channel.tryReserve(SLOT);

        receiver.close();
        sender.close();
        result(channel.closed());

        assertIntact(held, 0, SLOT);
        reserved.buffers().get(0).put(new byte[SLOT]);
        assertThat(failure(reserved.send(new byte[0]))).isSameAs(result(channel.closed()));
    }

    @Test
    void aLostReceiverEndsTheChannelAndWakesASenderThatWaitsForCredit() {
        var woken = new CompletableFuture<Boolean>();
        channel.onCredit(() -> woken.complete(channel.isOpen()));

        listener.close();

        assertThat(result(woken)).isFalse();
        assertThat(result(channel.closed()).kind()).isEqualTo(Kind.PEER_LOST);
        assertThatThrownBy(() -> channel.tryReserve(1)).isInstanceOf(TransferException.class);
    }

    @Test
    void aBlockThatWasReportedSentArrivesAlthoughTheChannelCloses() {
        result(send(0, RING));

        channel.close();

        take(0, RING);
    }

    @Test
    void aHandlerThatThrowsStillReturnsTheCredit() {
        BlockListener throwing = BlockListener.open(receiver, OPTIONS, block -> {
            throw new IllegalStateException("expected by this test");
        });
        channel = closeLater(result(BlockChannel.connect(sender, throwing.address(), OPTIONS)));

        assertThat(result(send(0, RING))).isEqualTo(Transport.TCP);

        eventually().until(() -> channel.tryReserve(RING), Objects::nonNull).close();
    }

    @Test
    void aRepeatedBlockEndsItsChannelAndNoOther() {
        assertRefused(new Message.Block(0, 1, 0, 1, new byte[0]), "block 0 where 1 was due");
    }

    @Test
    void aBlockOutsideTheRingEndsItsChannelAndNoOther() {
        assertRefused(new Message.Block(1, 1, RING, 1, new byte[0]), "outside its ring");
    }

    /** Speaks the protocol by hand: one good block, then the bad one. */
    private void assertRefused(Message.Block bad, String reason) {
        List<Message> answers = new CopyOnWriteArrayList<>();
        Peer peer = result(sender.connect(listener.address(), bytes -> answers.add(Message.decode(bytes))));

        for (Message message : List.of(
                new Message.Allocate(1, Transport.TCP, RING), new Message.Block(0, 1, 0, 1, new byte[0]), bad)) {
            peer.sendNotification(message.encode());
        }

        result(peer.closed());
        assertThat(((Message.Refused) answers.get(1)).reason()).contains(reason);
        arrived.remove().close();
        roundTrip(0, 1);
    }
}
