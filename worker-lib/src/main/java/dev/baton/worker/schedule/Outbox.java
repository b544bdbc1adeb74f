package dev.baton.worker.schedule;

import dev.baton.protocol.WorkerError;
import java.time.Duration;

/** Where a scheduler puts the events of one request. No method blocks, and all are harmless after the end. */
public interface Outbox<E> {
    void send(E event);

    /** Sends it when that time has passed, or sooner, just before any event that is sent after this call. */
    void sendAfter(E event, Duration delay);

    /** Sends the last event. */
    void finish(E event);

    void fail(WorkerError error);

    /** False while the reader lags; the scheduler then passes over the request. */
    boolean hasRoom();
}
