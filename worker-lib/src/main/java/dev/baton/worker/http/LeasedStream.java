package dev.baton.worker.http;

import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.schedule.Outbox;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;

/** One request's events on their way from the engine thread to the frontend. */
final class LeasedStream<E> implements Outbox<E> {
    /** How far a reader may lag before its request is paused. */
    static final int MAX_UNREAD_EVENTS = 256;

    private final FluxSink<E> sink;
    private final String frontend;
    private final Owner owner;
    private final E heartbeat;
    private final Function<WorkerError, E> failure;
    private final AtomicInteger unread;
    private final Queue<E> delayed = new ArrayDeque<>();

    private volatile boolean sentSinceBeat;
    private long lastHadRoom;
    private long everDelayed;

    LeasedStream(
            FluxSink<E> sink,
            AtomicInteger unread,
            String frontend,
            Owner owner,
            E heartbeat,
            Function<WorkerError, E> failure,
            long now) {
        this.sink = sink;
        this.unread = unread;
        this.frontend = frontend;
        this.owner = owner;
        this.heartbeat = heartbeat;
        this.failure = failure;
        this.lastHadRoom = now;
    }

    @Override
    public synchronized void send(E event) {
        sendDelayed(Long.MAX_VALUE);
        emit(event);
    }

    @Override
    public synchronized void sendAfter(E event, Duration delay) {
        long number = ++everDelayed;
        delayed.add(event);
        Mono.delay(delay).subscribe(unused -> sendDelayed(number));
    }

    /** Those that have not gone yet, of the first so many. */
    private synchronized void sendDelayed(long count) {
        while (!delayed.isEmpty() && everDelayed - delayed.size() < count) {
            emit(delayed.remove());
        }
    }

    private void emit(E event) {
        sentSinceBeat = true;
        unread.incrementAndGet();
        sink.next(event);
    }

    @Override
    public void finish(E event) {
        send(event);
        sink.complete();
    }

    @Override
    public void fail(WorkerError error) {
        finish(failure.apply(error));
    }

    @Override
    public boolean hasRoom() {
        return unread.get() < MAX_UNREAD_EVENTS;
    }

    Owner owner() {
        return owner;
    }

    String frontend() {
        return frontend;
    }

    /** Sends a heartbeat if nothing else went out since the last call, and tells how long the reader has stalled. */
    long beat(long now) {
        if (hasRoom()) {
            lastHadRoom = now;
            if (!sentSinceBeat) {
                send(heartbeat);
            }
        }
        sentSinceBeat = false;
        return now - lastHadRoom;
    }
}
