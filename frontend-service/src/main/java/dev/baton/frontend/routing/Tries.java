package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Keeps the record of one piece of work's attempts and waits, and carries out what the {@link RetryPolicy} makes of it. */
final class Tries {
    private static final Logger log = LoggerFactory.getLogger(Tries.class);

    /** The request that the work is part of. */
    interface Request {
        RetryPolicy.Standing standing();

        /** The worker died while it had the request. */
        void died(Worker worker);

        void failed(ClusterException error);
    }

    private final Services services;
    private final RequestContext context;
    private final ServedModel model;
    private final Request request;
    private final Set<Worker> declined = new HashSet<>();

    private RetryPolicy.Streak streak = RetryPolicy.Streak.NONE;
    /** Since the last attempt ended, in ticks' worth of time like every {@link Countdown}. */
    private Duration unplaced = Duration.ZERO;
    /** The part of that since a worker was last ready. */
    private Duration unavailable = Duration.ZERO;

    Tries(Services services, RequestContext context, ServedModel model, Request request) {
        this.services = services;
        this.context = context;
        this.model = model;
        this.request = request;
    }

    /** Workers that have turned the work down, and are not asked again before a pause. */
    Set<Worker> declined() {
        return declined;
    }

    /** No worker can be asked now. Fails the request if it has waited long enough. */
    void noWorker(boolean someAreReady) {
        ClusterException error;
        if (someAreReady) {
            unavailable = Duration.ZERO;
            error = RetryPolicy.whileBusy(streak, request.standing(), unplaced);
        } else {
            Duration resumeTimeout = services.settings().resumeTimeout();
            error = RetryPolicy.whileUnavailable(streak, request.standing(), unavailable, resumeTimeout, model.name());
        }
        if (error != null) {
            request.failed(error);
        }
    }

    /** A tick has passed with no attempt. */
    void waitedTick() {
        unplaced = unplaced.plus(Countdown.TICK);
        unavailable = unavailable.plus(Countdown.TICK);
        if (unplaced.compareTo(streak.pause()) >= 0) {
            declined.clear();
        }
    }

    void started() {
        unplaced = Duration.ZERO;
        unavailable = Duration.ZERO;
    }

    void admitted() {
        streak = streak.admitted();
        declined.clear();
    }

    /** The attempt has given a token, a score or a vector. */
    void progressed() {
        streak = RetryPolicy.Streak.NONE;
    }

    /** Ends a failed attempt's claim, and holds the failure against the worker and the request as far as it is theirs. */
    void blame(Worker.Claim claim, Failure failure) {
        FailureKind kind = failure.kind();
        log.atLevel(kind == FailureKind.OVERLOADED ? Level.DEBUG : Level.INFO)
                .log(
                        "Request {}: the attempt on {} ended: {}",
                        context.requestId(),
                        claim.worker().id(),
                        // A refusal may quote the request.
                        kind == FailureKind.INVALID ? "it refused the request" : failure.message());
        // A worker that was frozen before the request came did not die under it.
        if (kind == FailureKind.DIED || (kind == FailureKind.SILENT && failure.heard())) {
            request.died(claim.worker());
        }
        failure.settle(claim);
    }

    /** Whether to make another attempt after that failure. If not, the request has been failed. */
    boolean goOn(Worker worker, Failure failure, boolean wasAdmitted) {
        RetryPolicy.Verdict verdict = RetryPolicy.after(failure, streak, request.standing());
        if (verdict instanceof RetryPolicy.GiveUp giveUp) {
            request.failed(giveUp.error());
        } else if (verdict instanceof RetryPolicy.Retry retry) {
            if (wasAdmitted) {
                services.metrics().resumed(failure.kind());
            }
            streak = retry.streak();
            if (retry.elsewhere()) {
                declined.add(worker);
            }
        }
        return verdict instanceof RetryPolicy.Retry;
    }
}
