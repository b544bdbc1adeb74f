package dev.baton.worker.blocks;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Ticket;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.channel.Reservation;
import dev.baton.worker.cache.BlockMemory;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Blocks travel sealed by {@link BlockCipher}, under their ticket's key. That is derived from a secret which never leaves
 * the receiving process, so no key needs to be kept.
 *
 * <p>A slot is memory that a network card or a peer can reach, so it only ever holds sealed bytes. The plain ones are in
 * private memory, for as long as their block holds a slot; credits therefore bound that memory, and both threads' queues.
 */
public final class SealedEnvelope implements Envelope {
    private static final Logger log = LoggerFactory.getLogger(SealedEnvelope.class);

    private final BlockMemory memory;
    private final byte[] secret = new byte[BlockCipher.KEY_BYTES];

    private final Executor sealingThread = thread("block-sealer-");
    private final BlockCipher sealer;
    private final Executor openingThread = thread("block-opener-");
    private final BlockCipher opener;

    public SealedEnvelope(BlockMemory memory) {
        this.memory = memory;
        new SecureRandom().nextBytes(secret);
        sealer = new BlockCipher(memory);
        opener = new BlockCipher(memory);
        sealingThread.execute(sealer::warmUp);
    }

    @Override
    public long wireBytes(long payloadBytes) {
        return BlockCipher.bodyBytes(payloadBytes);
    }

    @Override
    public String keyOf(long ticket) {
        return Base64.getEncoder().encodeToString(key(ticket));
    }

    @Override
    public boolean suits(Ticket ticket) {
        return ticket.key() != null;
    }

    @Override
    public CompletableFuture<Delivery> send(
            Reservation slot, Ticket ticket, BlockHeader header, long room, LongUnaryOperator export) {
        long payload = allocate(room);
        if (payload == 0) {
            slot.close();
            return CompletableFuture.failedFuture(new IllegalStateException("There is no memory to seal a block in"));
        }
        long size;
        try {
            size = export.applyAsLong(payload);
        } catch (RuntimeException e) {
            memory.free(payload);
            slot.close();
            throw e;
        }
        return CompletableFuture.completedFuture(slot)
                .thenComposeAsync(held -> sealAndSend(held, ticket, header, payload, size), sealingThread)
                .thenApply(transport -> new Delivery(size, transport));
    }

    private CompletableFuture<Transport> sealAndSend(
            Reservation slot, Ticket ticket, BlockHeader header, long payload, long size) {
        try (slot) {
            byte[] key = Base64.getDecoder().decode(Objects.requireNonNull(ticket.key()));
            return slot.send(sealer.seal(key, header, payload, size, slot.address()), wireBytes(size));
        } finally {
            memory.free(payload);
        }
    }

    @Override
    public boolean open(ReceivedBlock block, Consumer<ArrivedBlock> taker) {
        BlockCipher.Label label = BlockCipher.Label.parse(block.header(), block.size());
        if (label != null) {
            openingThread.execute(() -> handOn(block, label, taker));
        }
        return label != null;
    }

    private void handOn(ReceivedBlock block, BlockCipher.Label label, Consumer<ArrivedBlock> taker) {
        long size = label.payloadBytes();
        long payload = allocate(size);
        Runnable release = once(() -> {
            if (payload != 0) {
                memory.free(payload);
            }
            block.close();
        });
        try {
            BlockHeader header = payload == 0
                    ? null
                    : opener.open(key(label.ticket()), block.header(), block.address(), size, payload);
            taker.accept(new ArrivedBlock(
                    orLabel(header, label),
                    header != null,
                    payload,
                    size,
                    block.transport().toString(),
                    release));
        } catch (RuntimeException e) {
            log.error("A block could not be taken in", e);
            release.run();
        }
    }

    /** A block that does not open still names its ticket, whose owner can then ask for it again without a wait. */
    private static BlockHeader orLabel(@Nullable BlockHeader header, BlockCipher.Label label) {
        return header != null
                ? header
                : new BlockHeader(label.ticket(), label.epoch(), 0, 0, CachedTokens.NONE, new BlockHash(0, 0));
    }

    private byte[] key(long ticket) {
        return BlockCipher.derive(secret, ByteBuffer.allocate(Long.BYTES).putLong(0, ticket));
    }

    private long allocate(long bytes) {
        return memory.allocate(Math.max(1, bytes));
    }

    /** A taker that throws may or may not have released its block. */
    private static Runnable once(Runnable action) {
        var done = new AtomicBoolean();
        return () -> {
            if (done.compareAndSet(false, true)) {
                action.run();
            }
        };
    }

    private static Executor thread(String name) {
        var threads = new CustomizableThreadFactory(name);
        threads.setDaemon(true);
        return Executors.newSingleThreadExecutor(threads);
    }
}
