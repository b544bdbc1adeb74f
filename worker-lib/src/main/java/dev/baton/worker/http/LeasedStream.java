package dev.baton.worker.http;

import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.schedule.Outbox;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import reactor.core.publisher.FluxSink;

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

    private volatile boolean sentSinceBeat;
    private long lastHadRoom;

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
    public void send(E event) {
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
