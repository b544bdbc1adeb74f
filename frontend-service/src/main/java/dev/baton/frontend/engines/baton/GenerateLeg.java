package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.Faults;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.placement.HashedPrompt;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Hold;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An attempt on Baton's workers: the generate stream, whose events it checks for order and puts in routing's words. */
final class GenerateLeg implements Attempt {
    private enum State {
        /** The worker fetches cached blocks for a prompt that it is to compute. */
        FETCHING,
        QUEUED,
        PREFILLING,
        GENERATING,
        CLOSED
    }

    private final WorkerCalls calls;
    private final Worker worker;
    private final Listener listener;
    private final boolean scores;
    private final PromptLeg promptLeg;
    private final Assignment assignment;

    /** The first is on its way. They go one at a time, or the call that undoes a hold could overtake it. */
    private final Queue<Hold> holds = new ArrayDeque<>();

    private State state = State.FETCHING;
    private @Nullable FetchLeg fetch;
    private @Nullable WorkerStream<DecodeEvent> stream;
    private long ticket;

    /** {@code newPromptLeg} is given the place for its events. */
    GenerateLeg(
            WorkerCalls calls,
            Assignment assignment,
            Listener listener,
            Function<Consumer<AttemptEvent>, PromptLeg> newPromptLeg) {
        this.calls = calls;
        this.worker = assignment.generator().worker();
        this.listener = listener;
        this.scores = assignment.demand().scores();
        this.assignment = assignment;
        this.promptLeg = newPromptLeg.apply(this::emit);
    }

    /** Calls the worker once it has fetched what it should. */
    GenerateLeg startAfter(Fetcher fetcher) {
        fetch = fetcher.before(calls, worker, assignment.demand(), this::start);
        return this;
    }

    /** Calls the worker at once. */
    GenerateLeg start() {
        state = State.QUEUED;
        fetch = null;
        HashedPrompt prompt = assignment.demand().prompt();
        var request = new GenerateRequest(
                prompt.tokens(),
                assignment.promptLength(),
                assignment.maxTokens(),
                assignment.sampling(),
                prompt.cacheSalt(),
                promptLeg.source(),
                promptLeg.expectedCachedTokens(),
                assignment.context().owner(),
                assignment.demand().scoreFrom());
        stream = calls.generate(
                worker, request, new WorkerStream.Reader<>(this::onEvent, this::onFault, this::wantsMore));
        return this;
    }

    @Override
    public void tick() {
        if (fetch != null) {
            fetch.tick();
        } else if (stream != null) {
            stream.tick();
            promptLeg.tick();
        }
    }

    @Override
    public void pull() {
        if (stream != null) {
            stream.pull();
        }
    }

    @Override
    public void hold() {
        queueHold(true);
    }

    @Override
    public void goOn() {
        queueHold(false);
    }

    @Override
    public Attempt moveTo(Assignment target, Listener successor) {
        return new GenerateLeg(
                        calls, target, successor, events -> new HeldHandover(calls, worker, ticket, target, events))
                .start();
    }

    /** Closing the streams is what frees the request on both workers. */
    @Override
    public void close() {
        state = State.CLOSED;
        if (fetch != null) {
            fetch.close();
            fetch = null;
        }
        if (stream != null) {
            stream.close();
        }
        promptLeg.close();
    }

    /** Before the first token the stream steers the prefill, and must be read whatever the client does. Scores can wait. */
    private boolean wantsMore() {
        boolean hasOutput = state == State.GENERATING || (state == State.PREFILLING && scores);
        return !hasOutput || listener.wantsMore();
    }

    private void onEvent(DecodeEvent event) {
        if (event instanceof DecodeEvent.Token token && state == State.GENERATING) {
            emit(new AttemptEvent.Token(Translation.token(token)));
        } else if (event instanceof DecodeEvent.Drafted drafted && state == State.GENERATING) {
            emit(new AttemptEvent.Drafted(drafted.tokens(), drafted.accepted()));
        } else if (event instanceof DecodeEvent.Admitted admitted && state == State.QUEUED) {
            ticket = admitted.ticket();
            state = State.PREFILLING;
            emit(new AttemptEvent.Admitted());
        } else if (event instanceof DecodeEvent.Scored scored && state == State.PREFILLING && scores) {
            scored.tokens().forEach(token -> emit(new AttemptEvent.Scored(Translation.token(token))));
        } else if (event instanceof DecodeEvent.AwaitingBlocks awaiting) {
            promptLeg.onAwaitingBlocks(awaiting.ticket());
        } else if (event instanceof DecodeEvent.Progress progress) {
            promptLeg.onProgress(progress.position());
        } else if (event instanceof DecodeEvent.BlockRejected rejected) {
            promptLeg.onBlockRejected(rejected.reason());
        } else if (event instanceof DecodeEvent.Prefilled prefilled && state == State.PREFILLING) {
            state = State.GENERATING;
            emit(Translation.prefilled(prefilled, promptLeg.onPrefilled()));
        } else if (event instanceof DecodeEvent.MoveWanted && state == State.GENERATING) {
            emit(new AttemptEvent.MoveWanted());
        } else if (event instanceof DecodeEvent.Held && state == State.GENERATING) {
            emit(new AttemptEvent.Held());
        } else if (event instanceof DecodeEvent.Finished finished && state == State.GENERATING) {
            emit(new AttemptEvent.Finished(Translation.finishReason(finished.reason())));
        } else if (event instanceof DecodeEvent.Failed failed) {
            onFault(WorkerFault.refused(failed.error()));
        } else if (!(event instanceof DecodeEvent.Heartbeat)) {
            onFault(WorkerFault.broken(event.getClass().getSimpleName() + " came out of order"));
        }
    }

    private void onFault(WorkerFault fault) {
        if (fault.code() == WorkerError.Code.LEASE_EXPIRED) {
            promptLeg.onLeaseExpired();
        }
        emit(new AttemptEvent.Failed(Faults.failure(fault, stream != null && stream.heard())));
    }

    private void queueHold(boolean held) {
        holds.add(new Hold(ticket, held));
        if (holds.size() == 1) {
            sendHold();
        }
    }

    private void sendHold() {
        calls.command(worker, WorkerApi.HOLD, holds.element(), fault -> {
            Hold sent = holds.remove();
            if (fault != null && !sent.held()) {
                // The stream might stay held for ever, heartbeats and all.
                emit(new AttemptEvent.Failed(Faults.failure(fault, false)));
            } else if (state != State.CLOSED && !holds.isEmpty()) {
                sendHold();
            }
        });
    }

    private void emit(AttemptEvent event) {
        if (state != State.CLOSED) {
            listener.on(event);
        }
    }
}
