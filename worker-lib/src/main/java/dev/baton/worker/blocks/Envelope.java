package dev.baton.worker.blocks;

import dev.baton.protocol.Ticket;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.channel.Reservation;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The form in which blocks travel. A worker has one, and neither sends nor takes a block in the other. No method blocks. */
public sealed interface Envelope permits PlainEnvelope, SealedEnvelope {
    /** A block that the peer has. */
    record Delivery(long payloadBytes, Transport transport) {}

    /** The room that a payload of this size takes on its way. */
    long wireBytes(long payloadBytes);

    /** The key for the ticket of this worker's that has this id, if tickets carry one. */
    @Nullable
    String keyOf(long ticket);

    /** Whether the ticket's issuer takes blocks in this form. */
    boolean suits(Ticket ticket);

    /**
     * Runs {@code export} at once, as {@link Destination#trySend} describes it, and sends or closes the slot. Blocks
     * leave in the order of these calls.
     */
    CompletableFuture<Delivery> send(
            Reservation slot, Ticket ticket, BlockHeader header, long room, LongUnaryOperator export);

    /** Checks a block and hands it on, in the order of these calls. False, with nothing done, if it is of no known form. */
    boolean open(ReceivedBlock block, Consumer<ArrivedBlock> taker);
}
