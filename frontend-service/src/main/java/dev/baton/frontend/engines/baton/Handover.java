package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.Faults;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.placement.Demand;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Countdown;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Role;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a {@link PromptPlan}. When the sender fails, the rest comes from another, or is computed in place. */
final class Handover implements PromptLeg {
    private static final Logger log = LoggerFactory.getLogger(Handover.class);
    /** How many progress timeouts a receiver may spend in one batch while its heartbeats go on. */
    private static final int LONGEST_BATCH = 12;
    /** A receiver that has twice taken no blocks computes the prompt itself. */
    private static final int MAX_RECEIVER_STALLS = 2;

    private enum State {
        /** The receiver has not asked for blocks, and may never. */
        UNASKED,
        /** The reserved sender fetches cached blocks, and gets the ticket after that. */
        FETCHING,
        /** A sender has the ticket. */
        SENDING,
        /** It has sent everything, so the receiver is due to say that the prompt is whole. */
        SENT,
        /** The receiver is due to issue a new ticket. */
        RENEWING,
        LOCAL,
        OVER
    }

    private record Transfer(Worker.Claim sender, WorkerStream<PrefillEvent> stream, Ticket ticket) {}

    private final WorkerCalls calls;
    private final Placement placement;
    private final Fetcher fetcher;
    private final Assignment assignment;
    private final Worker.Claim receiver;
    private final Demand demand;
    private final Consumer<AttemptEvent> events;
    private final Countdown progress;
    private final Countdown longestBatch;

    private State state = State.UNASKED;
    private PromptPlan plan;
    /** The sender that gets the next ticket. */
    private Worker.@Nullable Claim reserved;

    /** A sender whose transfer broke. That is held against it only once the receiver has shown that it lives. */
    private Worker.@Nullable Claim accused;

    private int receiverStalls;
    private @Nullable FetchLeg fetch;
    private @Nullable Transfer transfer;
    private @Nullable String senderId;

    Handover(
            WorkerCalls calls,
            Placement placement,
            Fetcher fetcher,
            Assignment assignment,
            PromptPlan plan,
            Consumer<AttemptEvent> events) {
        this.calls = calls;
        this.placement = placement;
        this.fetcher = fetcher;
        this.assignment = assignment;
        this.receiver = assignment.generator();
        this.demand = assignment.demand();
        this.events = events;
        this.progress = new Countdown(calls.progressTimeout());
        this.longestBatch = new Countdown(calls.progressTimeout().multipliedBy(LONGEST_BATCH));
        this.plan = plan;
        this.reserved = senderOf(plan);
    }

    @Override
    public PromptSource source() {
        return plan instanceof PromptPlan.Remote ? PromptSource.REMOTE : PromptSource.LOCAL;
    }

    @Override
    public int expectedCachedTokens() {
        return plan.expectedCachedTokens();
    }

    @Override
    public void onAwaitingBlocks(Ticket ticket) {
        if (state == State.LOCAL || state == State.OVER) {
            return;
        }
        endTransfer();
        blameAccused();
        if (state == State.UNASKED) {
            confirmPlan(ticket.from());
        }
        // The request may have been queued for long since the sender was chosen.
        if (reserved != null && !placement.usable(reserved.worker())) {
            releaseReserved();
            reserved = placement.nextSender(receiver.worker(), demand);
        }
        Worker.Claim sender = reserved;
        if (sender == null) {
            switchSource(ticket);
        } else {
            state = State.FETCHING;
            fetch = fetcher.before(calls, sender.worker(), demand, () -> send(sender, ticket));
        }
    }

    @Override
    public void onProgress(int position) {
        restartWaits();
        int left = demand.prompt().length() - position;
        if (state == State.UNASKED || state == State.LOCAL) {
            receiver.computing(left);
        } else if (state == State.SENDING && transfer != null) {
            transfer.sender().computing(left);
        }
    }

    @Override
    public void onBlockRejected(String reason) {
        onSenderFault(WorkerFault.refused(new WorkerError(WorkerError.Code.TRANSFER_FAILED, reason)));
    }

    @Override
    public @Nullable String onPrefilled() {
        if (state == State.UNASKED) {
            // No blocks were asked for, so a remote plan found all of the prompt cached.
            events.accept(
                    new AttemptEvent.Decided(plan instanceof PromptPlan.Local ? plan.reason() : PrefillDecision.SHORT));
        }
        state = State.OVER;
        releaseReserved();
        blameAccused();
        if (transfer != null) {
            // Its stream stays open for its last event: closing it now would look like a cancellation.
            placement.markCachedOn(transfer.sender().worker(), demand.prompt());
            transfer.sender().succeeded();
            transfer.sender().release();
        }
        return senderId;
    }

    /** The next attempt should not wait for the same sender. */
    @Override
    public void onLeaseExpired() {
        if (state == State.SENDING && transfer != null) {
            demand.failedSenders().add(transfer.sender().worker());
        }
    }

    @Override
    public void tick() {
        if (fetch != null) {
            fetch.tick();
        } else if (state == State.SENT) {
            // A receiver takes blocks in between batches, and a batch of prompt tokens can be long.
            boolean computing = receiver.worker().pendingPromptTokens() > 0;
            if (longestBatch.tick() || (!computing && progress.tick())) {
                onSenderFault(WorkerFault.refused(
                        new WorkerError(WorkerError.Code.RECEIVER_STALLED, "its blocks never completed the prompt")));
            }
        } else if (state == State.RENEWING && longestBatch.tick()) {
            events.accept(Translation.transferFailed("no new ticket came"));
        } else if (transfer != null) {
            transfer.stream().tick();
        }
    }

    @Override
    public void close() {
        state = State.OVER;
        releaseReserved();
        endTransfer();
        if (accused != null) {
            accused.release();
        }
    }

    private void confirmPlan(int cachedTokens) {
        if (cachedTokens != plan.expectedCachedTokens()) {
            Worker chosen = reserved == null ? null : reserved.worker();
            releaseReserved();
            plan = placement.plan(receiver, demand, cachedTokens, chosen);
            reserved = senderOf(plan);
        }
        events.accept(new AttemptEvent.Decided(plan.reason()));
    }

    private void send(Worker.Claim sender, Ticket ticket) {
        fetch = null;
        reserved = null;
        placement.markSending(receiver.worker());
        state = State.SENDING;
        senderId = sender.worker().id();
        var reader = new WorkerStream.Reader<PrefillEvent>(this::onSenderEvent, this::onSenderFault, () -> true);
        transfer = new Transfer(sender, calls.prefill(sender.worker(), assignment, ticket, null, reader), ticket);
    }

    private void onSenderEvent(PrefillEvent event) {
        if (event instanceof PrefillEvent.Failed failed) {
            onSenderFault(WorkerFault.refused(failed.error()));
        } else if (event instanceof PrefillEvent.Done) {
            Transfer done = Objects.requireNonNull(transfer);
            done.stream().close();
            placement.markCachedOn(done.sender().worker(), demand.prompt());
            done.sender().computing(0);
            if (state == State.SENDING) {
                state = State.SENT;
                restartWaits();
            }
        }
    }

    private void onSenderFault(WorkerFault fault) {
        Transfer failed = transfer;
        if (failed == null || state == State.OVER) {
            endTransfer();
            return;
        }
        Worker sender = failed.sender().worker();
        Failure failure = Faults.failure(fault, failed.stream().heard());
        log.info(
                "Request {}: the transfer from {} failed: {}",
                calls.context().requestId(),
                sender.id(),
                failure.message());
        failed.stream().close();
        transfer = null;
        if (fault.code() == WorkerError.Code.RECEIVER_STALLED) {
            receiverStalls++;
            failed.sender().release();
        } else {
            demand.failedSenders().add(sender);
            settle(failed.sender(), failure);
        }
        events.accept(new AttemptEvent.TransferFailed(sender, failure));
        if (state != State.OVER) {
            reserved = receiverStalls < MAX_RECEIVER_STALLS ? placement.nextSender(receiver.worker(), demand) : null;
            switchSource(failed.ticket());
        }
    }

    private void settle(Worker.Claim sender, Failure failure) {
        if (failure.kind() == FailureKind.TRANSFER) {
            sender.computing(0);
            accused = sender;
        } else {
            failure.settle(sender);
        }
    }

    private void blameAccused() {
        if (accused != null) {
            if (accused.worker().status().role() == Role.PREFILL) {
                accused.failed("its blocks did not reach a live worker");
            } else {
                // Its circuit also admits its own streams, which this says nothing about.
                placement.markCannotSend(accused.worker());
            }
            accused.release();
            accused = null;
        }
    }

    /** Ends the ticket's epoch. With a sender reserved it asks for a new one, else the receiver computes the rest. */
    private void switchSource(Ticket ticket) {
        boolean local = reserved == null;
        State waiting = local ? State.LOCAL : State.RENEWING;
        state = waiting;
        restartWaits();
        if (local) {
            receiver.computing(demand.prompt().length() - ticket.from());
            receiver.markActivity(demand.generating());
        }
        var command = new SwitchSource(ticket.id(), local ? PromptSource.LOCAL : PromptSource.REMOTE);
        calls.command(receiver.worker(), WorkerApi.SWITCH_SOURCE, command, fault -> {
            if (fault != null && state == waiting) {
                events.accept(
                        Translation.transferFailed("it took no new source for the prompt: " + fault.getMessage()));
            }
        });
    }

    private void restartWaits() {
        progress.reset();
        longestBatch.reset();
    }

    private void endTransfer() {
        if (transfer != null) {
            transfer.stream().close();
            transfer.sender().release();
            transfer = null;
        }
    }

    private void releaseReserved() {
        if (fetch != null) {
            fetch.close();
            fetch = null;
        }
        if (reserved != null) {
            reserved.release();
            reserved = null;
        }
    }

    private static Worker.@Nullable Claim senderOf(PromptPlan plan) {
        return plan instanceof PromptPlan.Remote remote ? remote.sender() : null;
    }
}
