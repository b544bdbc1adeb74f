package dev.baton.worker.blocks;

import dev.baton.protocol.Ticket;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.Reservation;
import dev.baton.worker.metrics.SpeedGauge;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One channel to one receiving worker, from before it has connected until it has ended. */
final class ChannelDestination {
    private final Envelope envelope;
    private final WorkerMetrics metrics;
    private final SpeedGauge speed = new SpeedGauge();
    private long lastArrival = System.nanoTime();

    private volatile @Nullable BlockChannel channel;
    private volatile @Nullable String failure;
    private volatile @Nullable Transport transport;

    ChannelDestination(Envelope envelope, WorkerMetrics metrics) {
        this.envelope = envelope;
        this.metrics = metrics;
    }

    void connected(BlockChannel opened) {
        channel = opened;
    }

    void ended(String reason) {
        failure = reason;
    }

    /** The channel as one ticket's blocks use it. */
    Destination under(Ticket ticket) {
        return new Destination() {
            @Override
            public @Nullable CompletableFuture<?> trySend(BlockHeader header, long room, LongUnaryOperator export) {
                return send(ticket, header, room, export);
            }

            @Override
            public @Nullable String failure() {
                return failure;
            }
        };
    }

    private @Nullable CompletableFuture<?> send(
            Ticket ticket, BlockHeader header, long room, LongUnaryOperator export) {
        BlockChannel open = channel;
        if (open == null) {
            return null;
        }
        try {
            Reservation slot = open.tryReserve(envelope.wireBytes(room));
            if (slot == null) {
                return null;
            }
            CompletableFuture<Envelope.Delivery> sent = envelope.send(slot, ticket, header, room, export);
            long sentAt = System.nanoTime();
            return sent.thenAccept(delivery -> arrived(delivery.payloadBytes(), sentAt, delivery.transport()));
        } catch (TransferException e) {
            // The channel has ended, or this block is too large for it. Either way it fails this prompt alone.
            return CompletableFuture.failedFuture(e);
        }
    }

    private synchronized void arrived(long size, long sentAt, Transport carrier) {
        transport = carrier;
        long now = System.nanoTime();
        metrics.transferred(now - sentAt);
        // The time behind an earlier block is that block's.
        speed.record(size, Math.min(now - sentAt, now - lastArrival));
        lastArrival = now;
    }

    /** The one that carried the latest block. */
    @Nullable
    Transport transport() {
        return transport;
    }

    synchronized double bytesPerSecond() {
        return speed.perSecond();
    }
}
