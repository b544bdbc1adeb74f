package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.placement.Fetch;
import dev.baton.frontend.placement.HashedPrompt;
import dev.baton.frontend.routing.Countdown;
import dev.baton.protocol.FetchEvent;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out one {@link Fetch}. However it ends, the request goes on, and computes whatever did not arrive. So nobody is
 * blamed, and the wait is short.
 */
final class FetchLeg {
    private static final Logger log = LoggerFactory.getLogger(FetchLeg.class);

    enum Outcome {
        COMPLETE,
        /** The holder had evicted some of the blocks. */
        PARTIAL,
        FAILED
    }

    private final WorkerCalls calls;
    private final Fetch fetch;
    private final Worker target;
    private final HashedPrompt prefix;
    private final Consumer<Outcome> onEnd;
    private final Countdown progress;
    private final WorkerStream<FetchEvent> receiver;

    private @Nullable WorkerStream<FetchEvent> holder;
    private int received;
    private int sent = Integer.MAX_VALUE;

    /** Calls the target at once. {@code onEnd} is called later, and not after {@link #close}. */
    FetchLeg(WorkerCalls calls, Fetch fetch, Worker target, HashedPrompt prompt, Consumer<Outcome> onEnd) {
        this.calls = calls;
        this.fetch = fetch;
        this.target = target;
        this.prefix = new HashedPrompt(Arrays.copyOf(prompt.tokens(), fetch.upTo() + 1), prompt.cacheSalt());
        this.onEnd = onEnd;
        this.progress = new Countdown(calls.silenceTimeout());
        this.receiver = calls.fetch(target, prefix, reader(this::onReceiverEvent));
    }

    void tick() {
        if (progress.tick()) {
            fail("no block came in time");
        }
    }

    /** Closing the streams ends the fetch on both workers. */
    void close() {
        receiver.close();
        if (holder != null) {
            holder.close();
        }
    }

    private WorkerStream.Reader<FetchEvent> reader(Consumer<FetchEvent> onEvent) {
        return new WorkerStream.Reader<>(
                event -> {
                    if (event instanceof FetchEvent.Failed failed) {
                        fail(failed.error().message());
                    } else {
                        onEvent.accept(event);
                    }
                },
                fault -> fail(fault.getMessage()),
                () -> true);
    }

    private void onReceiverEvent(FetchEvent event) {
        if (event instanceof FetchEvent.Ready ready && holder == null) {
            if (ready.ticket().from() < fetch.upTo()) {
                holder = calls.copy(fetch.holder(), target, prefix, ready.ticket(), reader(this::onHolderEvent));
            }
            onReceived(ready.ticket().from());
        } else if (event instanceof FetchEvent.Progress next) {
            onReceived(next.position());
        } else if (event instanceof FetchEvent.Done done) {
            onReceived(done.position());
        }
    }

    private void onHolderEvent(FetchEvent event) {
        if (event instanceof FetchEvent.Done done) {
            Objects.requireNonNull(holder).close();
            sent = done.position();
            onReceived(received);
        }
    }

    private void onReceived(int position) {
        received = position;
        progress.reset();
        if (received >= fetch.upTo()) {
            end(Outcome.COMPLETE);
        } else if (received >= sent) {
            end(Outcome.PARTIAL);
        }
    }

    private void fail(String why) {
        log.info(
                "Request {}: {} computes what it could not fetch from {}: {}",
                calls.context().requestId(),
                target.id(),
                fetch.holder().id(),
                why);
        end(Outcome.FAILED);
    }

    private void end(Outcome outcome) {
        close();
        onEnd.accept(outcome);
    }
}
