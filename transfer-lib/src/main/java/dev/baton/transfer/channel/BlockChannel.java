package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.wire.WireReader;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of an ordered stream of blocks to one {@link BlockListener}. When a transport fails, the stream moves
 * to the next with no block lost or repeated, and later moves back. When the peer is lost, the channel ends for good.
 *
 * <p>Thread-safe, and no method waits for the peer. Callbacks run, and futures complete, on the channel's own thread,
 * which they should not block.
 */
public final class BlockChannel implements AutoCloseable {
    public static final int MAX_HEADER_BYTES = 16 * 1024;

    private final TransferEngine engine;
    private final Peer peer;
    private final ChannelOptions options;
    private final Executor thread;
    private final SlotLedger ledger;
    private final Staging staging;
    private final Areas areas;
    private final Sender sender;
    private final AtomicReference<@Nullable TransferException> failure = new AtomicReference<>();
    private final CompletableFuture<TransferException> closed = new CompletableFuture<>();
    private volatile Runnable onCredit = () -> {};

    private BlockChannel(TransferEngine engine, Peer peer, ChannelOptions options, Executor thread) {
        this.engine = engine;
        this.peer = peer;
        this.options = options;
        this.thread = thread;
        ledger = new SlotLedger(options.slotBytes(), options.slots());
        staging = new Staging(engine, options.ringBytes());
        areas = new Areas(engine, peer, options.gpuDevice(), thread);
        sender = new Sender(
                peer, areas, staging.region, preference(), engine.config().restPeriod(), thread, this::end);
    }

    /** Connects to a {@link BlockListener#address()}. Completes once a ring there has been reached. */
    public static CompletableFuture<BlockChannel> connect(
            TransferEngine engine, String address, ChannelOptions options) {
        var opening = new Opening(engine, options);
        engine.connect(address, message -> opening.thread.execute(() -> opening.handler.accept(message)))
                .whenCompleteAsync(opening::greet, opening.thread);
        return opening.result;
    }

    /**
     * Memory for a block of this size, or null until the receiver has returned enough credit.
     *
     * @throws TransferException if the channel has ended, or the size exceeds {@link #maxBlockBytes()}
     */
    public @Nullable Reservation tryReserve(long size) {
        if (size < 0) {
            throw new IllegalArgumentException("A block cannot have " + size + " bytes");
        }
        if (size > maxBlockBytes()) {
            throw new TransferException(
                    Kind.EXHAUSTED,
                    "A block of " + size + " bytes exceeds the receiver's limit of " + maxBlockBytes(),
                    "Raise the receiver's block limit, or send smaller blocks.");
        }
        checkOpen();
        SlotLedger.Credit credit = ledger.tryTake(size);
        if (credit == null) {
            return null;
        }
        try {
            Staging memory = credit.oversize() ? new Staging(engine, size) : staging;
            if (!memory.uses.tryAcquire()) {
                // Staging is retired only after the channel has ended.
                checkOpen();
            }
            return new Reservation(this, memory, credit, ledger.offset(credit), size);
        } catch (RuntimeException e) {
            ledger.giveBack(credit);
            throw e;
        }
    }

    /** Sets what to run whenever {@link #tryReserve} may have a new answer: credit has returned, or the channel has ended. */
    public void onCredit(Runnable callback) {
        onCredit = callback;
    }

    /** The receiver's limit. */
    public long maxBlockBytes() {
        return options.maxBlockBytes();
    }

    public boolean isOpen() {
        return failure.get() == null;
    }

    /** Completes with the cause when the channel has ended, for whatever reason. */
    public CompletableFuture<TransferException> closed() {
        return closed.copy();
    }

    /** Ends the channel without waiting. Blocks whose futures have completed still arrive; the others fail. */
    @Override
    public void close() {
        end(new TransferException(Kind.CLOSED, "The channel was closed here"));
    }

    CompletableFuture<Transport> send(Reservation reservation, byte[] header, long length) {
        var sent = new CompletableFuture<Transport>();
        thread.execute(() -> sender.send(reservation, header, length, sent));
        return sent;
    }

    void giveBack(SlotLedger.Credit credit) {
        ledger.giveBack(credit);
        thread.execute(() -> onCredit.run());
    }

    /** Blocks start and end in host memory, so under {@code auto} a GPU peer copy is the last choice unless asked for. */
    private List<Transport> preference() {
        return engine.config().auto() && !options.gpuStaging()
                ? engine.transports().stream()
                        .sorted(Comparator.comparing(Transport::isGpuPeerCopy))
                        .toList()
                : engine.transports();
    }

    private void checkOpen() {
        TransferException cause = failure.get();
        if (cause != null) {
            throw new TransferException(cause.kind(), cause.reason(), cause.remedy(), cause);
        }
    }

    private void onMessage(byte[] bytes) {
        try {
            Message message = Message.decode(bytes);
            if (message instanceof Message.Credit credit) {
                giveBack(sender.onCredit(credit.sequence()));
            } else if (message instanceof Message.Allocated allocated) {
                areas.onAllocated(allocated);
            } else if (message instanceof Message.Refused refused && refused.area() != 0) {
                areas.onRefused(refused.area(), refused.toException());
            } else {
                throw unexpected(message);
            }
        } catch (TransferException e) {
            end(e);
        }
    }

    private static TransferException unexpected(Message message) {
        return message instanceof Message.Refused refused
                ? refused.toException()
                : WireReader.malformed("an unexpected " + message.getClass().getSimpleName());
    }

    private void end(TransferException cause) {
        if (failure.compareAndSet(null, cause)) {
            thread.execute(() -> {
                sender.close(cause);
                areas.close(cause);
                staging.retire();
                closed.complete(cause);
                try {
                    onCredit.run();
                } finally {
                    peer.close();
                }
            });
        }
    }

    /** A channel until its receiver has said how large the ring is. */
    private static final class Opening {
        final Executor thread = Threads.pool("channel", 1);
        final CompletableFuture<BlockChannel> result = new CompletableFuture<>();
        final CompletableFuture<byte[]> firstMessage = new CompletableFuture<>();
        final TransferEngine engine;
        final ChannelOptions options;
        Consumer<byte[]> handler = firstMessage::complete;

        Opening(TransferEngine engine, ChannelOptions options) {
            this.engine = engine;
            this.options = options;
        }

        void greet(Peer peer, @Nullable Throwable notConnected) {
            if (notConnected != null) {
                result.completeExceptionally(TransferException.from(notConnected, Kind.PEER_LOST));
                return;
            }
            peer.closed().thenAcceptAsync(firstMessage::completeExceptionally, thread);
            peer.sendNotification(new Message.Open(Message.VERSION).encode());
            Patience.limit(firstMessage, engine.config())
                    .thenCompose(message -> start(peer, Message.decode(message)))
                    .whenCompleteAsync(
                            (channel, error) -> {
                                if (error != null) {
                                    result.completeExceptionally(TransferException.from(error, Kind.PROTOCOL));
                                    peer.close();
                                } else if (!result.complete(channel)) {
                                    channel.close();
                                }
                            },
                            thread);
        }

        private CompletableFuture<BlockChannel> start(Peer peer, Message message) {
            if (!(message instanceof Message.Sizes sizes)) {
                throw unexpected(message);
            }
            ChannelOptions agreed =
                    options.withSlots(sizes.slotBytes(), sizes.slots()).withMaxBlockBytes(sizes.maxBlockBytes());
            var channel = new BlockChannel(engine, peer, agreed, thread);
            handler = channel::onMessage;
            peer.closed().thenAcceptAsync(channel::end, thread);
            return channel.sender.start().thenApply(started -> channel);
        }
    }
}
