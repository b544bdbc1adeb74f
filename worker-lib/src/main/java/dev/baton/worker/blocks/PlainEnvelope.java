package dev.baton.worker.blocks;

import dev.baton.protocol.Ticket;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.channel.Reservation;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Blocks travel as they are, with a checksum. llama.cpp writes into the sender's slot, and reads from the receiver's. */
public final class PlainEnvelope implements Envelope {
    @Override
    public long wireBytes(long payloadBytes) {
        return payloadBytes;
    }

    @Override
    public @Nullable String keyOf(long ticket) {
        return null;
    }

    @Override
    public boolean suits(Ticket ticket) {
        return ticket.key() == null;
    }

    @Override
    public CompletableFuture<Delivery> send(
            Reservation slot, Ticket ticket, BlockHeader header, long room, LongUnaryOperator export) {
        try (slot) {
            long size = export.applyAsLong(slot.address());
            return slot.send(header.withChecksum(slot.buffers(), size), size)
                    .thenApply(transport -> new Delivery(size, transport));
        }
    }

    @Override
    public boolean open(ReceivedBlock block, Consumer<ArrivedBlock> taker) {
        BlockHeader header = BlockHeader.parse(block.header());
        if (header != null) {
            taker.accept(new ArrivedBlock(
                    header,
                    BlockHeader.isIntact(block.header(), block.buffers()),
                    block.address(),
                    block.size(),
                    block.transport().toString(),
                    block::close));
        }
        return header != null;
    }
}
