package dev.baton.transfer.tcp;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.wire.WireReader;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gives each operation, whole, to the lane with the least left to move. */
final class TcpLink implements Link {
    /** One socket is only as fast as the one core that feeds it. */
    static final int LANES = 2;

    static final int TICKET_BYTES = 16;

    private static final Comparator<Lane> BY_BACKLOG = Comparator.comparingLong(Lane::backlog);

    private final List<Lane> lanes = new ArrayList<>();
    private CompletableFuture<Void> newest = CompletableFuture.completedFuture(null);

    TcpLink(InetSocketAddress address, Duration timeout) {
        try {
            while (lanes.size() < LANES) {
                lanes.add(new Lane(address, timeout));
            }
        } catch (TransferException e) {
            close();
            throw e;
        }
    }

    @Override
    public byte[] offer() {
        return new byte[0];
    }

    @Override
    public void establish(byte[] tickets) {
        if (tickets.length != LANES * TICKET_BYTES) {
            throw WireReader.malformed(tickets.length + " bytes of tickets for " + LANES + " lanes");
        }
        for (int i = 0; i < LANES; i++) {
            lanes.get(i).dial(ByteBuffer.wrap(tickets, i * TICKET_BYTES, TICKET_BYTES));
        }
    }

    @Override
    public Attachment attach(Memory remote, byte[] key) {
        return () -> {};
    }

    /** Outcomes wait for earlier ones. Otherwise one lane's progress would hide from the engine that another is stuck. */
    @Override
    public synchronized CompletableFuture<Void> post(Operation operation) {
        CompletableFuture<Void> answered = Collections.min(lanes, BY_BACKLOG).post(operation);
        newest = newest.isDone()
                ? answered
                : newest.exceptionally(reported -> null).thenCompose(earlier -> answered);
        return newest;
    }

    @Override
    public void close() {
        lanes.forEach(Lane::close);
    }
}
