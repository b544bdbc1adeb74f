package dev.baton.frontend.cluster;

import dev.baton.protocol.CacheReport;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import io.micrometer.tracing.propagation.Propagator;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;
import reactor.util.context.ContextView;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * The workers' HTTP interface. Every error is a {@link WorkerFault}; deadlines are the caller's.
 *
 * <p>Connections are pooled. A call whose connection breaks before any reply is made once more on a new one, so a
 * connection that went stale in the pool is never taken for a worker's failure.
 */
@Component
public final class WorkerClient implements DisposableBean {
    private static final int MAX_EVENT_BYTES = 1 << 20;
    private static final int MAX_CALLS_PER_WORKER = 64;
    private static final int MAX_WAITING_PER_WORKER = 4096;
    /** A stream never waits for a connection, and {@code baton.routing.max-requests} bounds them. */
    private static final int MAX_STREAMS_PER_WORKER = 1 << 15;

    private static final Duration MAX_IDLE = Duration.ofSeconds(20);
    private static final Duration MAX_DNS_AGE = Duration.ofSeconds(2);
    /** Polls would keep one connection for good, and never see that the worker's certificate has expired. */
    private static final Duration MAX_POLL_CONNECTION_AGE = WorkerTls.SESSION_LIFETIME.multipliedBy(2);

    private static final String STREAM_TYPES =
            MediaType.APPLICATION_NDJSON_VALUE + ", " + MediaType.APPLICATION_JSON_VALUE;

    /** Not Spring's mapper: settings meant for the public API must not change the protocol. */
    private final JsonMapper json = new JsonMapper();

    private final ConnectionProvider streamPool =
            pool("streams", MAX_STREAMS_PER_WORKER).build();
    private final ConnectionProvider callPool =
            pool("calls", MAX_CALLS_PER_WORKER).build();
    /** Apart, so that a rush of calls cannot delay the renewal of leases. */
    private final ConnectionProvider pollPool = pool("polls", MAX_CALLS_PER_WORKER)
            .maxLifeTime(MAX_POLL_CONNECTION_AGE)
            .build();

    /** Polls have a thread too, or a frontend with a backlog would take its own delay for the workers' silence. */
    private final LoopResources pollThread = LoopResources.create("baton-polls", 1, true);

    private final String frontendId = UUID.randomUUID().toString();
    private final String token;
    private final WorkerTls tls;
    private final TraceHeaders trace;
    private final Map<Optional<EventLoop>, Connections> streamsByLoop = new ConcurrentHashMap<>();
    private final Connections calls;
    private final Connections commands;
    private final Connections polls;

    /** Where a call gets its connection, and its second one if it may be repeated. */
    private record Connections(
            Supplier<HttpClient> first, @Nullable Supplier<HttpClient> second) {}

    /** With no body it is a GET. */
    private record Request(
            String url, String path, @Nullable Object body, BiConsumer<HttpHeaders, ContextView> head) {}

    WorkerClient(ClusterSettings settings, WorkerTls tls, Optional<Propagator> propagator) {
        this.token = settings.clusterToken();
        this.tls = tls;
        this.trace = new TraceHeaders(propagator.orElse(Propagator.NOOP));
        HttpClient unpooled = HttpClient.newConnection().keepAlive(false);
        Supplier<HttpClient> fresh = tuned(unpooled);
        calls = new Connections(tuned(HttpClient.create(callPool)), fresh);
        commands = new Connections(fresh, null);
        polls = new Connections(
                tuned(HttpClient.create(pollPool).runOn(pollThread)), tuned(unpooled.runOn(pollThread)));
    }

    /**
     * Each element is the events that arrived together. Cancelling closes the connection, which ends the lease.
     *
     * @param isLast whether the worker ends the stream after this event, so that the connection can serve another
     */
    public <E> Flux<List<E>> stream(
            Worker worker, String path, Object body, Class<E> event, Predicate<E> isLast, String requestId) {
        ObjectReader reader = json.readerFor(event);
        Request request = post(worker, path, body, requestId, STREAM_TYPES);
        return Flux.deferContextual(context -> {
                    Connections streams = streamsByLoop.computeIfAbsent(RequestLoop.of(context), this::streamsOn);
                    var ended = new AtomicBoolean();
                    return send(streams, request, ByteBufFlux::asByteArray, ended::get)
                            .map(new LineDecoder<E>(reader::readValue, MAX_EVENT_BYTES)::decode)
                            .doOnNext(events -> {
                                worker.markHeard();
                                if (events.stream().anyMatch(isLast)) {
                                    ended.set(true);
                                }
                            });
                })
                .onErrorMap(WorkerFault::of);
    }

    public <T> Mono<T> call(Worker worker, String path, Object body, Class<T> reply, String requestId) {
        return read(calls, post(worker, path, body, requestId), reply).doOnNext(answer -> worker.markHeard());
    }

    /** A call with no reply that steers a stream. It must not arrive twice, so it has a new connection and one try. */
    public Mono<Void> command(Worker worker, String path, Object body, String requestId) {
        return send(commands, post(worker, path, body, requestId), ByteBufFlux::then, () -> false)
                .then();
    }

    <T> Mono<T> get(String url, String path, Class<T> reply) {
        return read(polls, new Request(url, path, null, (headers, context) -> {}), reply);
    }

    /** The next of the changes to the worker's cache. */
    Mono<CacheReport> cacheReport(Worker worker) {
        return read(polls, post(worker, WorkerApi.CACHE, worker.cache().cursor(), "cache-report"), CacheReport.class);
    }

    @Override
    public void destroy() {
        streamPool.dispose();
        callPool.dispose();
        pollPool.dispose();
        pollThread.dispose();
    }

    /** The pool keeps each loop's connections apart. */
    private Connections streamsOn(Optional<EventLoop> loop) {
        HttpClient pooled = HttpClient.create(streamPool);
        return new Connections(tuned(loop.map(pooled::runOn).orElse(pooled)), calls.second());
    }

    private Request post(Worker worker, String path, Object body, String requestId) {
        return post(worker, path, body, requestId, MediaType.APPLICATION_JSON_VALUE);
    }

    private Request post(Worker worker, String path, Object body, String requestId, String accepted) {
        return new Request(worker.url(), path, body, (headers, context) -> {
            headers.set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                    .set(HttpHeaderNames.ACCEPT, accepted)
                    .set(WorkerApi.INCARNATION_HEADER, worker.status().incarnation())
                    .set(WorkerApi.REQUEST_ID_HEADER, requestId);
            trace.add(context, headers);
        });
    }

    private <T> Mono<T> read(Connections connections, Request request, Class<T> reply) {
        return send(connections, request, WorkerClient::whole, () -> false)
                .single()
                .map(bytes -> json.readValue(bytes, reply))
                .onErrorMap(JacksonException.class, e -> WorkerFault.broken("the reply is not a Baton worker's"))
                .onErrorMap(WorkerFault::of);
    }

    private <T> Flux<T> send(
            Connections connections, Request request, Function<ByteBufFlux, Publisher<T>> read, BooleanSupplier ended) {
        Object body = request.body();
        var replied = new AtomicBoolean();
        Function<Supplier<HttpClient>, Flux<T>> exchange = client -> Flux.defer(() -> Exchange.of(
                client.get()
                        .request(body == null ? HttpMethod.GET : HttpMethod.POST)
                        .uri(tls.address(request.url(), request.path())),
                (headers, context) -> request.head().accept(identify(headers), context),
                () -> body == null ? new byte[0] : json.writeValueAsBytes(body),
                (response, content) -> {
                    replied.set(true);
                    int status = response.status().code();
                    return status / 100 == 2
                            ? read.apply(content)
                            : whole(content).flatMap(bytes -> Mono.error(refusal(status, bytes)));
                },
                ended));
        Supplier<HttpClient> second = connections.second();
        return exchange.apply(connections.first())
                .onErrorResume(error -> second != null
                                && !replied.get()
                                && WorkerFault.of(error).kind() == WorkerFault.Kind.BROKEN
                        ? exchange.apply(second).onErrorMap(WorkerClient::isUnreachable, gone -> error)
                        : Flux.error(error));
    }

    /** A worker that is gone just after it broke a call may have died of it, which only the first error shows. */
    private static boolean isUnreachable(Throwable error) {
        return WorkerFault.of(error).kind() == WorkerFault.Kind.UNREACHABLE;
    }

    private HttpHeaders identify(HttpHeaders headers) {
        headers.set(WorkerApi.FRONTEND_HEADER, frontendId);
        return token.isEmpty() ? headers : headers.set(HttpHeaderNames.AUTHORIZATION, "Bearer " + token);
    }

    private static Mono<byte[]> whole(ByteBufFlux content) {
        return Exchange.whole(content, WorkerApi.MAX_BODY_BYTES);
    }

    private WorkerFault refusal(int status, byte[] body) {
        try {
            WorkerError error = json.readValue(body, WorkerError.class);
            if (error != null && error.code() != null) {
                return WorkerFault.refused(error);
            }
        } catch (JacksonException e) {
            // It comes from the worker's web server or a proxy, and only the status tells why.
        }
        return WorkerFault.refused(new WorkerError(codeOf(status), "HTTP status " + status));
    }

    private static WorkerError.Code codeOf(int status) {
        return switch (status) {
            case 401, 403 -> WorkerError.Code.UNAUTHORIZED;
            case 413 -> WorkerError.Code.TOO_LONG;
            case 429 -> WorkerError.Code.OVERLOADED;
            case 503 -> WorkerError.Code.DRAINING;
            default -> WorkerError.Code.INTERNAL;
        };
    }

    private Supplier<HttpClient> tuned(HttpClient http) {
        return tls.secure(http.disableRetry(true).resolver(dns -> dns.cacheMaxTimeToLive(MAX_DNS_AGE)));
    }

    /** The connection used last goes first, so that those which a rush left behind fall idle. */
    private static ConnectionProvider.Builder pool(String name, int connections) {
        return ConnectionProvider.builder("baton-" + name)
                .maxConnections(connections)
                .pendingAcquireMaxCount(MAX_WAITING_PER_WORKER)
                .maxIdleTime(MAX_IDLE)
                .lifo()
                .evictInBackground(MAX_IDLE)
                .disposeInactivePoolsInBackground(MAX_IDLE, MAX_IDLE);
    }
}
