package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.Areas.Area;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.wire.WireReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets each block across exactly once. The channel's thread owns this.
 *
 * <p>A block is announced over the control connection only after its write has succeeded and all earlier blocks have
 * been announced. So the receiver never looks at a write that failed, and every block not yet announced can be written
 * again, to a fresh ring, without being seen twice.
 */
final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
    /** A channel that has used up this many rings without delivering a block gives up. */
    static final int MAX_FRUITLESS_RINGS = 6;

    /** A block that has not been announced. {@code landed} is the area that holds it, once its write has succeeded. */
    private static final class Outgoing {
        final Reservation reservation;
        final byte[] header;
        final long length;
        final CompletableFuture<Transport> sent;

        @Nullable
        Area landed;

        Outgoing(Reservation reservation, byte[] header, long length, CompletableFuture<Transport> sent) {
            this.reservation = reservation;
            this.header = header;
            this.length = length;
            this.sent = sent;
        }
    }

    private final Peer peer;
    private final Areas areas;
    private final Region staging;
    private final List<Transport> preference;
    private final long probeNanos;
    private final Executor thread;
    private final Consumer<TransferException> onBroken;
    private final Deque<Outgoing> unannounced = new ArrayDeque<>();
    private final Map<Long, SlotLedger.Credit> uncredited = new HashMap<>();
    private long nextSequence;
    private @Nullable Area ring;
    private @Nullable TransferException ended;
    private int fruitlessRings;
    private boolean probing;
    private long lastProbe;

    Sender(
            Peer peer,
            Areas areas,
            Region staging,
            List<Transport> preference,
            Duration probePeriod,
            Executor thread,
            Consumer<TransferException> onBroken) {
        this.peer = peer;
        this.areas = areas;
        this.staging = staging;
        this.preference = preference;
        this.probeNanos = probePeriod.toNanos();
        this.thread = thread;
        this.onBroken = onBroken;
    }

    CompletableFuture<Void> start() {
        return openRing(preference);
    }

    void send(Reservation reservation, byte[] header, long length, CompletableFuture<Transport> sent) {
        var block = new Outgoing(reservation, header, length, sent);
        if (ended != null) {
            fail(block, ended);
            return;
        }
        unannounced.add(block);
        Area current = ring;
        if (current != null) {
            write(block, current);
            lookForBetter(current);
        }
    }

    SlotLedger.Credit onCredit(long sequence) {
        SlotLedger.Credit credit = uncredited.remove(sequence);
        if (credit == null) {
            throw WireReader.malformed("credit for block " + sequence + ", which it does not hold");
        }
        return credit;
    }

    void close(TransferException cause) {
        ended = cause;
        ring = null;
        for (Outgoing block = unannounced.poll(); block != null; block = unannounced.poll()) {
            fail(block, cause);
        }
    }

    private CompletableFuture<Void> openRing(List<Transport> candidates) {
        return areas.openRing(candidates, staging)
                .thenAcceptAsync(this::moveTo, thread)
                .whenCompleteAsync(
                        (opened, error) -> {
                            if (error != null) {
                                onBroken.accept(TransferException.from(error, Kind.LINK_FAILED));
                            }
                        },
                        thread);
    }

    private void moveTo(Area fresh) {
        if (ended != null) {
            return;
        }
        leaveRing();
        ring = fresh;
        lastProbe = System.nanoTime();
        LOG.info("Blocks go to {} over {}", peer, fresh.transport());
        unannounced.forEach(block -> write(block, fresh));
    }

    private void leaveRing() {
        for (Outgoing block : unannounced) {
            releaseIfOversize(block, block.landed);
            block.landed = null;
        }
        if (ring != null) {
            areas.release(ring.id());
            ring = null;
        }
    }

    private void write(Outgoing block, Area on) {
        Reservation reservation = block.reservation;
        Region source = reservation.staging.region;
        if (!reservation.credit.oversize()) {
            writeInto(block, on, on);
            return;
        }
        areas.open(on.transport(), source)
                .whenCompleteAsync(
                        (own, error) -> {
                            if (error != null) {
                                failOver(on, error);
                            } else if (on.equals(ring)) {
                                writeInto(block, on, own);
                            } else {
                                areas.release(own.id());
                            }
                        },
                        thread);
    }

    /** The outcome counts only if {@code on} is still the ring by then. */
    private void writeInto(Outgoing block, Area on, Area target) {
        areas.write(target, block.reservation.staging.region, block.reservation.offset, block.length)
                .whenCompleteAsync(
                        (transport, error) -> {
                            if (error == null && on.equals(ring)) {
                                block.landed = target;
                                announce();
                                return;
                            }
                            releaseIfOversize(block, target);
                            if (error != null) {
                                failOver(on, error);
                            }
                        },
                        thread);
    }

    private void announce() {
        for (Outgoing block = unannounced.peek(); block != null; block = unannounced.peek()) {
            Area area = block.landed;
            // On a dead connection the announcement would be dropped; the channel is about to fail these blocks.
            if (area == null || !peer.isOpen()) {
                return;
            }
            unannounced.remove();
            Reservation reservation = block.reservation;
            long sequence = nextSequence++;
            uncredited.put(sequence, reservation.credit);
            peer.sendNotification(
                    new Message.Block(sequence, area.id(), reservation.offset, block.length, block.header).encode());
            releaseIfOversize(block, area);
            reservation.releaseMemory();
            fruitlessRings = 0;
            block.sent.complete(area.transport());
        }
    }

    private void failOver(Area suspect, Throwable error) {
        if (!suspect.equals(ring)) {
            return;
        }
        TransferException cause = TransferException.from(error, Kind.LINK_FAILED);
        if (!peer.isOpen() || ++fruitlessRings >= MAX_FRUITLESS_RINGS) {
            onBroken.accept(cause);
            return;
        }
        leaveRing();
        var candidates = new ArrayList<>(preference);
        candidates.remove(suspect.transport());
        candidates.add(suspect.transport());
        openRing(candidates);
    }

    /** Once in each rest period, while blocks keep flowing on the present ring. */
    private void lookForBetter(Area current) {
        int rank = preference.indexOf(current.transport());
        if (rank == 0 || probing || System.nanoTime() - lastProbe < probeNanos) {
            return;
        }
        probing = true;
        peer.route(preference.subList(0, rank + 1))
                .thenComposeAsync(
                        best -> best == current.transport()
                                ? CompletableFuture.completedFuture(current)
                                : areas.open(best, staging),
                        thread)
                .whenCompleteAsync(
                        (better, error) -> {
                            probing = false;
                            lastProbe = System.nanoTime();
                            if (error != null || better.equals(current)) {
                                return;
                            }
                            if (current.equals(ring)) {
                                moveTo(better);
                            } else {
                                areas.release(better.id());
                            }
                        },
                        thread);
    }

    private void releaseIfOversize(Outgoing block, @Nullable Area area) {
        if (area != null && block.reservation.credit.oversize()) {
            areas.release(area.id());
        }
    }

    private static void fail(Outgoing block, TransferException cause) {
        block.reservation.releaseMemory();
        block.sent.completeExceptionally(cause);
    }
}
