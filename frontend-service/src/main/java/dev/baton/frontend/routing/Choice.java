package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.Demand;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.frontend.placement.Route;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One answer, carried from attempt to attempt until it is complete. */
final class Choice implements Move.Owner {

    /** The request that the choice is part of. */
    interface Listener extends Tries.Request {
        boolean wantsMore();

        void admitted();

        void prefilled(int choice, Worker worker);

        void scored(int choice, OutputToken token);

        void token(int choice, OutputToken token);

        void finished(int choice, FinishReason reason);
    }

    private enum State {
        /** There is no worker to ask; each tick looks again. */
        SEEKING,
        QUEUED,
        PREFILLING,
        GENERATING,
        ENDED
    }

    private record Current(Assignment assignment, Attempt attempt) {
        Worker.Claim claim() {
            return assignment.generator();
        }

        Worker worker() {
            return claim().worker();
        }
    }

    private final Services services;
    private final RequestContext context;
    private final GenerationRequest request;
    private final Placement placement;
    private final int index;
    private final Transcript transcript;
    private final Listener listener;
    private final Tries tries;
    private final Set<Worker> failedSenders = new HashSet<>();

    private State state = State.SEEKING;
    private @Nullable Current current;
    /** From when the current attempt asks for one. */
    private @Nullable Move move;

    private boolean attempted;

    Choice(
            Services services,
            RequestContext context,
            GenerationRequest request,
            int index,
            Transcript transcript,
            Listener listener) {
        this.services = services;
        this.context = context;
        this.request = request;
        this.placement = services.placement();
        this.index = index;
        this.transcript = transcript;
        this.listener = listener;
        this.tries = new Tries(services, context, request.model(), listener);
    }

    /** Starts the next attempt, on {@code sibling} if that can take it. */
    void seek(@Nullable Worker sibling) {
        Demand demand = demand();
        Route route = placement.place(demand, tries.declined(), sibling);
        if (route != null) {
            start(route, demand);
        } else {
            tries.noWorker(placement.hasReadyWorker(demand));
        }
    }

    void tick() {
        if (current != null) {
            current.attempt().tick();
            if (move != null) {
                move.tick();
            }
        } else if (state == State.SEEKING) {
            tries.waitedTick();
            seek(null);
        }
    }

    void pull() {
        if (current != null) {
            current.attempt().pull();
        }
    }

    void end() {
        closeAttempt();
        state = State.ENDED;
    }

    @Override
    public boolean wantsMore() {
        return listener.wantsMore();
    }

    @Override
    public void on(AttemptEvent event) {
        Current now = Objects.requireNonNull(current);
        if (event instanceof AttemptEvent.Token next) {
            onToken(now, next.token());
        } else if (event instanceof AttemptEvent.Drafted drafted) {
            transcript.drafted(drafted.tokens(), drafted.accepted());
        } else if (event instanceof AttemptEvent.Scored next) {
            onScored(now, next.token());
        } else if (event instanceof AttemptEvent.Admitted admitted) {
            onAdmitted(now.worker(), admitted.ago());
        } else if (event instanceof AttemptEvent.Decided decided) {
            services.metrics().decided(decided.decision());
            transcript.decided(decided.decision());
        } else if (event instanceof AttemptEvent.TransferFailed failed) {
            onTransferFailed(failed.sender(), failed.failure());
        } else if (event instanceof AttemptEvent.Prefilled prefilled) {
            onPrefilled(now, prefilled, false);
        } else if (event instanceof AttemptEvent.Accounted accounted) {
            transcript.accounted(accounted.prompt());
        } else if (event instanceof AttemptEvent.MoveWanted && move == null) {
            move = new Move(services, now.assignment(), now.attempt(), this);
            move.look();
        } else if (event instanceof AttemptEvent.Held) {
            onHeld(now.worker());
        } else if (event instanceof AttemptEvent.Finished finished) {
            onFinished(now.worker(), finished.reason());
        } else if (event instanceof AttemptEvent.Failed failed) {
            onFailed(now, failed.failure());
        }
    }

    @Override
    public void moved(Assignment assignment, Attempt attempt, AttemptEvent.Prefilled prefilled) {
        closeAttempt();
        current = new Current(assignment, attempt);
        transcript.admitted(current.worker().id(), Duration.ZERO);
        onPrefilled(current, prefilled, true);
    }

    private void start(Route route, Demand demand) {
        if (attempted) {
            transcript.retried();
        }
        attempted = true;
        tries.started();
        state = State.QUEUED;
        Assignment assignment = assignment(demand, route.generator());
        current = new Current(assignment, services.engine().start(assignment, route.plan(), this));
    }

    private void onAdmitted(Worker worker, Duration ago) {
        state = State.PREFILLING;
        tries.admitted();
        transcript.admitted(worker.id(), ago);
        listener.admitted();
    }

    private void onTransferFailed(Worker sender, Failure failure) {
        services.metrics().fellBack(failure.kind());
        // One that never answered may have been dying already, and the attempt can still do without it.
        if (failure.heard() && (failure.kind() == FailureKind.DIED || failure.kind() == FailureKind.SILENT)) {
            listener.died(sender);
        }
        if (listener.standing().deaths() >= RetryPolicy.MAX_DEATHS) {
            listener.failed(ClusterException.workersDied());
        } else {
            transcript.retried();
        }
    }

    private void onPrefilled(Current now, AttemptEvent.Prefilled prefilled, boolean moved) {
        state = State.GENERATING;
        failedSenders.clear();
        placement.markPrefilled(now.claim(), now.assignment().demand());
        transcript.prefilled(now.worker().id(), prefilled, moved);
        listener.prefilled(index, now.worker());
    }

    private void onScored(Current now, OutputToken token) {
        tries.progressed();
        now.claim().succeeded();
        transcript.addScore();
        listener.scored(index, token);
    }

    private void onToken(Current now, OutputToken token) {
        tries.progressed();
        now.claim().succeeded();
        if (move != null) {
            move.onOldToken();
        }
        transcript.add(token);
        listener.token(index, token);
    }

    private void onHeld(Worker worker) {
        // Another worker would not know that the last token ended the answer.
        FinishReason reason = finishReasonOn(worker);
        if (reason != null) {
            listener.finished(index, reason);
        } else if (move != null) {
            move.onOldHeld();
        }
    }

    private void onFinished(Worker worker, FinishReason reason) {
        boolean outgrown = reason == FinishReason.LENGTH
                && transcript.length() >= worker.status().contextLimit()
                && transcript.finishReason(placement.contextLimit(request.model())) == null;
        if (outgrown && lostOnResuming(worker).isEmpty()) {
            // The client was promised the largest context among the workers, and this one's is smaller.
            services.metrics().resumed(FailureKind.TOO_LONG);
            closeAttempt();
            seek(null);
        } else {
            listener.finished(index, reason);
        }
    }

    private void onFailed(Current failed, Failure failure) {
        Worker worker = failed.worker();
        boolean admitted = state != State.QUEUED;
        tries.blame(failed.claim(), failure);
        closeAttempt();

        FinishReason reason = finishReasonOn(worker);
        Optional<String> lost = lostOnResuming(worker);
        if (failure.kind() == FailureKind.MISCOUNTED) {
            listener.failed(ClusterException.failed("The worker's answer is not whole: " + failure.message()));
        } else if (reason != null) {
            listener.finished(index, reason);
        } else if (lost.isPresent()) {
            listener.failed(ClusterException.failed(
                    "The worker failed during the answer, and %s cannot resume one under %s. Send the request again"
                            .formatted(request.model().engine(), lost.get())));
        } else if (tries.goOn(worker, failure, admitted)) {
            seek(null);
        }
    }

    private Optional<String> lostOnResuming(Worker worker) {
        return transcript.length() > transcript.promptLength()
                ? services.engine().lostOnResuming(worker, request.sampling())
                : Optional.empty();
    }

    private void closeAttempt() {
        Current closing = current;
        if (closing == null) {
            return;
        }
        current = null;
        if (move != null) {
            move.close();
            move = null;
        }
        closing.attempt().close();
        closing.claim().release();
        if (state == State.GENERATING) {
            placement.markAnsweredOn(closing.worker(), transcript.prompt());
        }
        state = State.SEEKING;
    }

    private @Nullable FinishReason finishReasonOn(Worker worker) {
        return transcript.finishReason(
                Math.max(worker.status().contextLimit(), placement.contextLimit(request.model())));
    }

    @Override
    public Demand demand() {
        RemotePrefill mode = Objects.requireNonNullElse(
                request.remotePrefill(), services.settings().remotePrefill());
        return new Demand(
                request.model(),
                transcript.prompt(),
                transcript.tokensLeft(),
                mode,
                failedSenders,
                transcript.nextToScore());
    }

    @Override
    public Assignment assignment(Demand demand, Worker.Claim generator) {
        return new Assignment(
                context, demand, generator, transcript.promptLength(), request.sampling(index), request.seeded());
    }
}
