package dev.baton.frontend.engines.outside;

import static java.util.Objects.requireNonNull;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.Demand;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An attempt on an outside engine's decode worker. When a hand-over fails, it starts anew from another sender, or none. */
final class OutsideAttempt implements Attempt, Legs.Owner {
    private static final Logger log = LoggerFactory.getLogger(OutsideAttempt.class);

    private final Placement placement;
    private final Duration silenceTimeout;
    private final Assignment assignment;
    private final PrefillDecision decision;
    private final Listener listener;
    private final long startNanos = System.nanoTime();
    private Worker.@Nullable Claim sender;
    private Legs legs;
    private boolean admitted;
    private boolean closed;

    OutsideAttempt(
            Placement placement, Duration silenceTimeout, Assignment assignment, PromptPlan plan, Listener listener) {
        this.placement = placement;
        this.silenceTimeout = silenceTimeout;
        this.assignment = assignment;
        this.decision = plan.reason();
        this.listener = listener;
        this.sender = plan instanceof PromptPlan.Remote remote ? remote.sender() : null;
        this.legs = new Legs(assignment, sender, silenceTimeout, this);
        legs.start();
    }

    /** The engines do not say when they take a request. One that has not refused it within a tick has. */
    @Override
    public void tick() {
        answered();
        if (!closed) {
            legs.tick();
        }
    }

    @Override
    public void pull() {
        legs.pull();
    }

    @Override
    public void close() {
        closed = true;
        legs.close();
        if (sender != null) {
            sender.release();
        }
    }

    @Override
    public void answered() {
        if (!admitted) {
            admitted = true;
            on(new AttemptEvent.Admitted(Duration.ofNanos(System.nanoTime() - startNanos)));
            on(new AttemptEvent.Decided(decision));
        }
    }

    @Override
    public void on(AttemptEvent event) {
        if (event instanceof AttemptEvent.Prefilled && sender != null) {
            placement.markCachedOn(sender.worker(), assignment.demand().prompt());
            Peer.of(sender.worker()).handOvers().succeeded();
            Peer.of(assignment.generator().worker()).handOvers().succeeded();
            sender.succeeded();
            sender.release();
        }
        if (!closed) {
            listener.on(event);
        }
    }

    @Override
    public boolean wantsMore() {
        return listener.wantsMore();
    }

    @Override
    public void transferFailed(Failure failure) {
        legs.close();
        Worker.Claim failed = requireNonNull(sender);
        log.info(
                "Request {}: the hand-over from {} failed: {}",
                assignment.context().requestId(),
                failed.worker().id(),
                failure.message());
        boolean decodersFault = blame(failed, failure);
        Demand demand = assignment.demand();
        demand.failedSenders().add(failed.worker());
        answered();
        on(new AttemptEvent.TransferFailed(failed.worker(), failure));
        if (closed) {
            return;
        }
        Worker.Claim generator = assignment.generator();
        boolean needsSender = generator.worker().profile().needsSender();
        // A ticket grows old in the decode worker's queue, and so would the next.
        boolean pointless = decodersFault || failure.kind() == FailureKind.LEASE_EXPIRED;
        sender = pointless ? null : placement.nextSender(generator.worker(), demand);
        if (sender == null && needsSender) {
            demand.failedSenders().clear();
            FailureKind kind =
                    failure.kind() == FailureKind.OVERLOADED ? FailureKind.OVERLOADED : FailureKind.NO_SENDER;
            on(new AttemptEvent.Failed(
                    new Failure(kind, "no prefill worker could send the prompt: " + failure.message(), true)));
            return;
        }
        if (sender == null) {
            generator.computing(demand.prompt().length());
            generator.markActivity(demand.generating());
        }
        legs = new Legs(assignment, sender, silenceTimeout, this);
        legs.start();
    }

    /** Ends the sender's claim, and returns whether the fault is the decode worker's. Either end can break a transfer. */
    private boolean blame(Worker.Claim failed, Failure failure) {
        if (failure.kind() == FailureKind.TRANSFER) {
            HandOvers sending = Peer.of(failed.worker()).handOvers();
            HandOvers receiving = Peer.of(assignment.generator().worker()).handOvers();
            receiving.failed(failure.message());
            if (receiving.failsAlone(sending)) {
                assignment.generator().failed(failure.message());
                failed.release();
                return true;
            }
            sending.failed(failure.message());
        }
        failure.settle(failed);
        return false;
    }

    @Override
    public void hold() {
        throw neverMoves();
    }

    @Override
    public void goOn() {
        throw neverMoves();
    }

    @Override
    public Attempt moveTo(Assignment target, Listener successor) {
        throw neverMoves();
    }

    private static IllegalStateException neverMoves() {
        return new IllegalStateException("An outside worker never asks for a move");
    }
}
