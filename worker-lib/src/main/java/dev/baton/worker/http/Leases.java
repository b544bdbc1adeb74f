package dev.baton.worker.http;

import static dev.baton.protocol.WorkerError.Code.DRAINING;
import static dev.baton.protocol.WorkerError.Code.INTERNAL;
import static dev.baton.protocol.WorkerError.Code.LEASE_EXPIRED;
import static dev.baton.protocol.WorkerError.Code.OVERLOADED;

import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import dev.baton.worker.schedule.Outbox;
import dev.baton.worker.schedule.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * The worker's open streams. Each is a lease on what its request holds, and ends when it closes, when its frontend stops
 * renewing, or when its reader stalls.
 */
public final class Leases {
    private static final WorkerError SHUTTING_DOWN = new WorkerError(DRAINING, "The worker is shutting down");
    private static final WorkerError STUCK = new WorkerError(INTERNAL, "The worker's engine is stuck");

    /** How strong a stream's claim to a place is. */
    enum Standing {
        NEW,
        /** A client is already reading the answer. */
        RESUMED,
        /** It takes a stream away, so even a full or draining worker wants it. */
        MOVE
    }

    /** Resumed answers, and each request's first stream, may exceed the limit by this factor. */
    private static final int ALLOWANCE = 2;

    /** Larger, so that there is a place for a tenant even when another has used up all of that. */
    private static final int TENANTS_ALLOWANCE = 3;

    private final int maxRequests;
    private final Duration leaseTimeout;
    private final Duration readerTimeout;
    private final BooleanSupplier engineStuck;
    private final LongSupplier clock;
    private final Map<LeasedStream<?>, Disposable> open = new ConcurrentHashMap<>();
    private final Map<String, Long> renewedAt = new ConcurrentHashMap<>();

    private volatile boolean draining;
    private volatile long drainBeganAt;

    public Leases(
            int maxRequests,
            Duration leaseTimeout,
            Duration readerTimeout,
            BooleanSupplier engineStuck,
            LongSupplier clock) {
        this.maxRequests = maxRequests;
        this.leaseTimeout = leaseTimeout;
        this.readerTimeout = readerTimeout;
        this.engineStuck = engineStuck;
        this.clock = clock;
    }

    /**
     * A stream for one request.
     *
     * @param start begins the work and returns what frees it, which is disposed however the stream ends; it may throw a
     *     {@link Refusal}
     */
    <E> Flux<E> open(
            String frontend,
            Owner owner,
            Standing standing,
            E heartbeat,
            Function<WorkerError, E> failure,
            Function<Outbox<E>, Disposable> start) {
        var unread = new AtomicInteger();
        return Flux.create((FluxSink<E> sink) -> {
                    var stream =
                            new LeasedStream<>(sink, unread, frontend, owner, heartbeat, failure, clock.getAsLong());
                    Disposable.Composite work = Disposables.composite(() -> open.remove(stream));
                    try {
                        register(stream, work, standing);
                        sink.onDispose(work);
                        Disposable started = start.apply(stream);
                        if (!work.add(started)) {
                            started.dispose();
                        }
                    } catch (Refusal refusal) {
                        stream.fail(refusal.error());
                    }
                })
                .doOnNext(event -> unread.decrementAndGet());
    }

    private synchronized void register(LeasedStream<?> stream, Disposable work, Standing standing) {
        WorkerStatus.State state = state();
        if (state == WorkerStatus.State.STUCK || (draining && standing != Standing.MOVE)) {
            WorkerError error = state == WorkerStatus.State.STUCK ? STUCK : SHUTTING_DOWN;
            throw new Refusal(error.code(), error.message());
        }
        if (stream.owner() == null) {
            // The engine thread would stumble over it, and end everyone's requests.
            throw new Refusal(WorkerError.Code.INVALID_REQUEST, "The request names no owner");
        }
        if (!hasPlaceFor(stream.owner(), standing)) {
            throw new Refusal(
                    OVERLOADED,
                    "The worker already has %d requests (baton.worker.max-requests)".formatted(maxRequests));
        }
        renew(stream.frontend());
        open.put(stream, work);
    }

    private boolean hasPlaceFor(Owner owner, Standing standing) {
        if (standing == Standing.MOVE || open.size() < maxRequests) {
            return true;
        }
        List<Owner> owners = open.keySet().stream().map(LeasedStream::owner).toList();
        if (owners.size() < TENANTS_ALLOWANCE * maxRequests && isBelowItsPart(owner.tenant(), owners)) {
            return true;
        }
        if (owners.size() >= ALLOWANCE * maxRequests) {
            return false;
        }
        // Two requests with many choices each must not fill the worker.
        Set<Owner> requests = Set.copyOf(owners);
        return standing == Standing.RESUMED || (requests.size() < maxRequests && !requests.contains(owner));
    }

    /** Whether the tenant has fewer streams than it would if the limit were divided evenly. */
    private boolean isBelowItsPart(long tenant, List<Owner> owners) {
        Map<Long, Long> streams = owners.stream().collect(Collectors.groupingBy(Owner::tenant, Collectors.counting()));
        int tenants = streams.size() + (streams.containsKey(tenant) ? 0 : 1);
        return streams.getOrDefault(tenant, 0L) * tenants < maxRequests;
    }

    public void renew(String frontend) {
        renewedAt.put(frontend, clock.getAsLong());
    }

    public WorkerStatus.State state() {
        if (engineStuck.getAsBoolean()) {
            return WorkerStatus.State.STUCK;
        }
        return draining ? WorkerStatus.State.DRAINING : WorkerStatus.State.READY;
    }

    /** Sends heartbeats and ends expired leases. One thread calls it, at least twice a heartbeat interval. */
    public void tick() {
        long now = clock.getAsLong();
        if (engineStuck.getAsBoolean()) {
            endAll(STUCK);
        }
        renewedAt.values().removeIf(renewed -> now - renewed > leaseTimeout.toNanos());
        for (LeasedStream<?> stream : open.keySet()) {
            if (!renewedAt.containsKey(stream.frontend())) {
                end(
                        stream,
                        new WorkerError(LEASE_EXPIRED, "The frontend stopped renewing (baton.worker.lease-timeout)"));
            } else if (stream.beat(now) > readerTimeout.toNanos()) {
                end(
                        stream,
                        new WorkerError(LEASE_EXPIRED, "The stream's reader stalled (baton.worker.reader-timeout)"));
            }
        }
    }

    /** Refuses new streams from now on, and returns the error that they get. */
    public synchronized WorkerError beginDrain() {
        draining = true;
        drainBeganAt = clock.getAsLong();
        return SHUTTING_DOWN;
    }

    /** Whether every frontend that polls this worker has done so since {@link #beginDrain}. */
    boolean frontendsKnowOfDrain() {
        return renewedAt.values().stream().allMatch(renewed -> renewed - drainBeganAt > 0);
    }

    public int size() {
        return open.size();
    }

    public void endAll(WorkerError reason) {
        open.keySet().forEach(stream -> end(stream, reason));
    }

    /** Frees the work here and now: a stalled reader would never let the stream complete. */
    private void end(LeasedStream<?> stream, WorkerError reason) {
        Disposable work = open.get(stream);
        if (work != null) {
            stream.fail(reason);
            work.dispose();
        }
    }
}
