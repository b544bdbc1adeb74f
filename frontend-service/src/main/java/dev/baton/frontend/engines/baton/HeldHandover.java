package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Countdown;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Ticket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The hand-over of a move, whose sender is the worker that holds the stream. It has no fallback: the stream can go on
 * where it is, which beats computing its KV again.
 */
final class HeldHandover implements PromptLeg {
    private final WorkerCalls calls;
    private final Worker holder;
    private final long heldTicket;
    private final Assignment assignment;
    private final Consumer<AttemptEvent> events;
    private final Countdown progress;

    private @Nullable WorkerStream<PrefillEvent> stream;
    private boolean sent;
    private boolean prefilled;

    HeldHandover(
            WorkerCalls calls, Worker holder, long heldTicket, Assignment assignment, Consumer<AttemptEvent> events) {
        this.calls = calls;
        this.holder = holder;
        this.heldTicket = heldTicket;
        this.assignment = assignment;
        this.events = events;
        this.progress = new Countdown(calls.progressTimeout());
    }

    @Override
    public PromptSource source() {
        return PromptSource.HELD;
    }

    @Override
    public int expectedCachedTokens() {
        return 0;
    }

    @Override
    public void onAwaitingBlocks(Ticket ticket) {
        if (stream == null) {
            var reader = new WorkerStream.Reader<PrefillEvent>(
                    this::onHolderEvent, fault -> fail(fault.getMessage()), () -> true);
            stream = calls.prefill(holder, assignment, ticket, heldTicket, reader);
        }
    }

    @Override
    public void onProgress(int position) {
        progress.reset();
    }

    @Override
    public void onBlockRejected(String reason) {
        fail("a block was rejected: " + reason);
    }

    /** The holder's stream stays open for its last event: closing it now would look like a cancellation. */
    @Override
    public String onPrefilled() {
        prefilled = true;
        return holder.id();
    }

    /** There is no other sender to prefer next time. */
    @Override
    public void onLeaseExpired() {}

    @Override
    public void tick() {
        if (sent && progress.tick()) {
            fail("the blocks never completed the prompt");
        } else if (stream != null) {
            stream.tick();
        }
    }

    @Override
    public void close() {
        if (stream != null) {
            stream.close();
        }
    }

    private void onHolderEvent(PrefillEvent event) {
        if (event instanceof PrefillEvent.Failed failed) {
            close();
            fail(failed.error().message());
        } else if (event instanceof PrefillEvent.Done) {
            close();
            sent = true;
        }
    }

    private void fail(String why) {
        if (!prefilled) {
            events.accept(Translation.transferFailed(why));
        }
    }
}
