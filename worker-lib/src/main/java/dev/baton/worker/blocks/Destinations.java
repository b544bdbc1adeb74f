package dev.baton.worker.blocks;

import dev.baton.protocol.Ticket;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One channel for each receiving incarnation. One that ends is forgotten, so the next prompt connects afresh. */
public final class Destinations {
    private static final Logger log = LoggerFactory.getLogger(Destinations.class);

    private final TransferEngine transfer;
    private final ChannelOptions options;
    private final Envelope envelope;
    private final WorkerMetrics metrics;
    private final Map<String, ChannelDestination> byIncarnation = new ConcurrentHashMap<>();

    public Destinations(TransferEngine transfer, ChannelOptions options, Envelope envelope, WorkerMetrics metrics) {
        this.transfer = transfer;
        this.options = options;
        this.envelope = envelope;
        this.metrics = metrics;
    }

    /** Returns at once. {@code wake} runs whenever the destination may have a new answer. */
    public Destination to(Ticket ticket, Runnable wake) {
        var fresh = new ChannelDestination(envelope, metrics);
        if (!envelope.suits(ticket)) {
            fresh.ended("Only one of the two workers has TLS on, so no block may pass between them");
            return fresh.under(ticket);
        }
        ChannelDestination known = byIncarnation.putIfAbsent(ticket.decodeIncarnation(), fresh);
        if (known != null) {
            return known.under(ticket);
        }
        CompletableFuture.completedFuture(ticket.transferAddress())
                .thenCompose(address -> BlockChannel.connect(transfer, address, options))
                .thenCompose(channel -> {
                    channel.onCredit(wake);
                    fresh.connected(channel);
                    wake.run();
                    return channel.closed();
                })
                .exceptionally(failure -> TransferException.from(failure, TransferException.Kind.PEER_LOST))
                .thenAccept(cause -> {
                    byIncarnation.remove(ticket.decodeIncarnation());
                    String reason = "No channel to %s: %s".formatted(ticket.transferAddress(), cause.getMessage());
                    switch (cause.kind()) {
                        case CLOSED -> {}
                        case PEER_LOST -> log.info("{}", reason); // Workers come and go.
                        default -> log.warn("{}", reason);
                    }
                    fresh.ended(reason);
                    wake.run();
                });
        return fresh.under(ticket);
    }

    /** Bytes per second by incarnation, where any have been sent. */
    public Map<String, Double> speeds() {
        var speeds = new HashMap<String, Double>();
        byIncarnation.forEach((incarnation, destination) -> speeds.put(incarnation, destination.bytesPerSecond()));
        speeds.values().removeIf(speed -> speed == 0);
        return speeds;
    }

    /** The name of the transport in use by incarnation, where any block has been sent. */
    public Map<String, String> transports() {
        var names = new HashMap<String, String>();
        byIncarnation.forEach((incarnation, destination) -> {
            Transport transport = destination.transport();
            if (transport != null) {
                names.put(incarnation, transport.toString());
            }
        });
        return names;
    }
}
