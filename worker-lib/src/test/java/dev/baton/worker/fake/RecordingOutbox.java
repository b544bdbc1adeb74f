package dev.baton.worker.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.WorkerError;
import dev.baton.worker.schedule.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Keeps what a scheduler sends, and fails if anything follows the end. */
public final class RecordingOutbox<E> implements Outbox<E> {
    public final List<E> events = new ArrayList<>();
    /** When each event leaves, by {@link #clock}. */
    public final List<Long> times = new ArrayList<>();

    public LongSupplier clock = () -> 0;
    public WorkerError error;
    public volatile boolean ended;
    public boolean stalled;

    @Override
    public void send(E event) {
        for (int i = times.size() - 1; i >= 0 && times.get(i) > clock.getAsLong(); i--) {
            times.set(i, clock.getAsLong());
        }
        sendAfter(event, Duration.ZERO);
    }

    @Override
    public void sendAfter(E event, Duration delay) {
        assertThat(ended).as("ended before %s", event).isFalse();
        events.add(event);
        times.add(clock.getAsLong() + delay.toNanos());
    }

    @Override
    public void finish(E event) {
        send(event);
        ended = true;
    }

    @Override
    public void fail(WorkerError failure) {
        assertThat(ended).as("ended before %s", failure).isFalse();
        error = failure;
        ended = true;
    }

    @Override
    public boolean hasRoom() {
        return !stalled;
    }

    public <T> List<T> all(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
