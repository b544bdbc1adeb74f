package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerClient;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.placement.HashedPrompt;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.RequestContext;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.EmbedRequest;
import dev.baton.protocol.FetchEvent;
import dev.baton.protocol.FetchRequest;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.WorkerApi;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Calls to workers on behalf of one request. Whatever comes back is delivered through its mailbox. */
record WorkerCalls(WorkerClient client, RequestContext context, Duration silenceTimeout, Duration progressTimeout) {

    WorkerStream<DecodeEvent> generate(
            Worker worker, GenerateRequest request, WorkerStream.Reader<DecodeEvent> reader) {
        return open(worker, WorkerApi.GENERATE, request, DecodeEvent.class, WorkerCalls::isLast, reader);
    }

    /**
     * Asks {@code sender} for the blocks that the ticket lacks.
     *
     * @param heldTicket null to have them computed
     */
    WorkerStream<PrefillEvent> prefill(
            Worker sender,
            Assignment assignment,
            Ticket ticket,
            @Nullable Long heldTicket,
            WorkerStream.Reader<PrefillEvent> reader) {
        HashedPrompt prompt = assignment.demand().prompt();
        Fingerprint fingerprint = assignment.generator().worker().status().fingerprint();
        var request = new PrefillRequest(
                prompt.tokens(), prompt.cacheSalt(), ticket, fingerprint, heldTicket, context.owner());
        return open(sender, WorkerApi.PREFILL, request, PrefillEvent.class, WorkerCalls::isLast, reader);
    }

    /** Asks {@code target} for a ticket for the blocks that its cache lacks. */
    WorkerStream<FetchEvent> fetch(Worker target, HashedPrompt prefix, WorkerStream.Reader<FetchEvent> reader) {
        var request = new FetchRequest(prefix.tokens(), prefix.cacheSalt(), context.owner());
        return open(target, WorkerApi.FETCH, request, FetchEvent.class, WorkerCalls::isLast, reader);
    }

    /** Asks {@code holder} for as many of those as it has cached. */
    WorkerStream<FetchEvent> copy(
            Worker holder, Worker target, HashedPrompt prefix, Ticket ticket, WorkerStream.Reader<FetchEvent> reader) {
        var request = new PrefillRequest(
                prefix.tokens(), prefix.cacheSalt(), ticket, target.status().fingerprint(), null, context.owner());
        return open(holder, WorkerApi.COPY, request, FetchEvent.class, WorkerCalls::isLast, reader);
    }

    WorkerStream<EmbedEvent> embed(Worker worker, List<int[]> inputs, WorkerStream.Reader<EmbedEvent> reader) {
        var request = new EmbedRequest(inputs, context.owner());
        var awaited = new AtomicInteger(inputs.size());
        Predicate<EmbedEvent> isLast = event -> event instanceof EmbedEvent.Failed
                || (event instanceof EmbedEvent.Vector && awaited.decrementAndGet() == 0);
        return open(worker, WorkerApi.EMBED, request, EmbedEvent.class, isLast, reader);
    }

    private static boolean isLast(DecodeEvent event) {
        return event instanceof DecodeEvent.Finished || event instanceof DecodeEvent.Failed;
    }

    private static boolean isLast(PrefillEvent event) {
        return event instanceof PrefillEvent.Done || event instanceof PrefillEvent.Failed;
    }

    private static boolean isLast(FetchEvent event) {
        return event instanceof FetchEvent.Done || event instanceof FetchEvent.Failed;
    }

    private <E> WorkerStream<E> open(
            Worker worker,
            String path,
            Object request,
            Class<E> event,
            Predicate<E> isLast,
            WorkerStream.Reader<E> reader) {
        return client.stream(worker, path, request, event, isLast, context.requestId())
                .subscribeWith(new WorkerStream<>(context, new Heartbeats(worker, silenceTimeout), reader));
    }

    /** A call whose effect shows on a stream. {@code onEnd} gets null when the worker has taken it. */
    void command(Worker worker, String path, Object body, Consumer<@Nullable WorkerFault> onEnd) {
        client.command(worker, path, body, context.requestId())
                // A worker that is gone shows sooner on its stream, so this only has to outlast a busy one.
                .timeout(silenceTimeout.plus(progressTimeout))
                .contextWrite(context.trace())
                .subscribe(
                        null,
                        error -> context.mailbox().execute(() -> onEnd.accept(WorkerFault.of(error))),
                        () -> context.mailbox().execute(() -> onEnd.accept(null)));
    }
}
