package dev.baton.frontend.engines.outside;

import static java.util.Objects.requireNonNull;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.Faults;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Countdown;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.frontend.routing.FinishReason;
import dev.baton.frontend.routing.RequestContext;
import dev.baton.protocol.WorkerError;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The calls of one job: a decode leg, after or beside a prefill leg if it has a sender. They end together, and a ticket
 * never outlives them.
 */
final class Legs {
    /** For the end of a stream whose answer is complete. It may bring the engine's account, and frees the connection. */
    private static final Duration TRAILER_WAIT = Duration.ofSeconds(1);

    /** The attempt. After any call but those of {@link Attempt.Listener} and {@link #answered}, the legs are closed. */
    interface Owner extends Attempt.Listener {
        /** A worker has answered with something other than a refusal. */
        void answered();

        /** The prompt's KV did not get to the decode worker. */
        void transferFailed(Failure failure);
    }

    private final Job job;
    private final Adapter adapter;
    private final Worker.@Nullable Claim sender;
    private final Duration silenceTimeout;
    private final Owner owner;
    private final DecodeOutput output;
    private final Lease lease;
    private final Countdown trailer = new Countdown(TRAILER_WAIT);
    private @Nullable WorkerStream<JsonNode> prefill;
    private @Nullable WorkerStream<JsonNode> decode;
    private @Nullable Receipt ticket;
    private boolean closed;

    Legs(Assignment assignment, Worker.@Nullable Claim sender, Duration silenceTimeout, Owner owner) {
        this.job = Job.of(assignment, sender == null ? null : sender.worker());
        this.adapter = job.decoder().adapter();
        this.sender = sender;
        this.silenceTimeout = silenceTimeout;
        this.owner = owner;
        this.output =
                new DecodeOutput(job, sender == null ? null : sender.worker().id(), this::emit);
        this.lease = new Lease(job.decoder().settings().ticketLifetime(), System::nanoTime);
    }

    void start() {
        if (sender != null) {
            Mono<JsonNode> reply = job.prefiller()
                    .server()
                    .post(adapter.prefill(job), context().requestId());
            prefill = open(
                    reply.map(List::of).flux(),
                    sender.worker(),
                    new WorkerStream.Reader<>(this::onReply, this::onPrefillFault, () -> true));
        }
        if (sender == null || adapter.startsBothLegs()) {
            startDecode();
        }
    }

    void tick() {
        if (prefill != null) {
            lease.markNotIssued();
            prefill.tick();
        }
        FinishReason finish = output.finish();
        if (closed || decode == null) {
            return;
        } else if (finish != null) {
            if (trailer.tick()) {
                emit(new AttemptEvent.Finished(finish));
            }
        } else if (isLate()) {
            expire();
        } else {
            decode.tick();
        }
    }

    void pull() {
        if (decode != null) {
            decode.pull();
        }
    }

    /** Closing a connection is what frees the request on its worker. */
    void close() {
        closed = true;
        if (prefill != null) {
            prefill.close();
        }
        if (decode != null) {
            decode.close();
        }
    }

    private void startDecode() {
        Flux<List<JsonNode>> events = job.decoder().server().stream(
                adapter.decode(job, ticket), context().requestId());
        decode = open(
                events,
                job.assignment().generator().worker(),
                new WorkerStream.Reader<>(this::onEvent, this::onDecodeEnd, this::wantsMore));
    }

    private WorkerStream<JsonNode> open(
            Flux<List<JsonNode>> call, Worker worker, WorkerStream.Reader<JsonNode> reader) {
        return call.subscribeWith(new WorkerStream<>(context(), new PolledWatch(worker, silenceTimeout), reader));
    }

    private RequestContext context() {
        return job.assignment().context();
    }

    /** The first token ends the hand-over, and the trailer the leg, so they are read whatever the client does. */
    private boolean wantsMore() {
        return !hasOutput() || output.finish() != null || owner.wantsMore();
    }

    private boolean hasOutput() {
        return output.received() > 0 || output.finish() != null;
    }

    private boolean isLate() {
        return ticket != null && !hasOutput() && !lease.isSafe();
    }

    private void onReply(JsonNode reply) {
        requireNonNull(prefill).close();
        prefill = null;
        Receipt issued;
        try {
            issued = adapter.ticket(job, reply);
        } catch (WorkerFault | JacksonException e) {
            onPrefillFault(readFault(e));
            return;
        }
        owner.answered();
        requireNonNull(sender).computing(0);
        output.markCachedOnSender(issued.cachedTokens());
        Chunk answer = issued.answer();
        if (answer != null) {
            output.accept(answer);
            emit(new AttemptEvent.Finished(requireNonNull(answer.finish())));
        } else if (!closed && !adapter.startsBothLegs()) {
            ticket = issued;
            if (lease.isFresh()) {
                startDecode();
            } else {
                expire();
            }
        }
    }

    private void onPrefillFault(WorkerFault fault) {
        prefill = null;
        if (hasOutput()) {
            return;
        }
        // A leg that waits for the other fails when that one's worker does.
        boolean eithersFault = adapter.startsBothLegs() && fault.code() == WorkerError.Code.INTERNAL;
        Failure failure = eithersFault
                ? new Failure(FailureKind.TRANSFER, fault.getMessage(), true)
                : Faults.failure(fault, false);
        if (failure.kind() == FailureKind.INVALID) {
            emit(new AttemptEvent.Failed(failure));
        } else {
            owner.transferFailed(failure);
        }
    }

    private void onEvent(JsonNode event) {
        if (isLate()) {
            expire();
            return;
        }
        try {
            Chunk chunk = adapter.chunk(job, ticket, event, output.received());
            owner.answered();
            output.accept(chunk);
        } catch (WorkerFault | JacksonException e) {
            onDecodeFault(readFault(e));
        }
    }

    /** A stream has no last event that can be trusted, so even its good end comes as a fault. */
    private void onDecodeEnd(WorkerFault fault) {
        FinishReason finish = output.finish();
        if (finish != null) {
            emit(new AttemptEvent.Finished(finish));
        } else {
            onDecodeFault(fault);
        }
    }

    private void onDecodeFault(WorkerFault fault) {
        if (sender != null && !hasOutput() && fault.code() == WorkerError.Code.INTERNAL) {
            // That is how a decode worker tells that the KV did not come. If it has crashed, the next try shows it.
            owner.transferFailed(new Failure(FailureKind.TRANSFER, fault.getMessage(), true));
        } else {
            emit(new AttemptEvent.Failed(Faults.failure(fault, hasOutput())));
        }
    }

    private void expire() {
        owner.transferFailed(new Failure(FailureKind.LEASE_EXPIRED, "its ticket came too near its expiry", true));
    }

    /** Jackson's message may quote generated text, which must stay out of the log. */
    private static WorkerFault readFault(RuntimeException error) {
        return error instanceof WorkerFault fault ? fault : WorkerFault.broken("a reply is not in the engine's format");
    }

    private void emit(AttemptEvent event) {
        if (!closed) {
            owner.on(event);
        }
    }
}
