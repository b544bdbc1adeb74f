package dev.baton.frontend.cluster;

import dev.baton.protocol.CacheReport;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import io.micrometer.observation.ObservationRegistry;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.stereotype.Component;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * The workers' HTTP interface. Every error is a {@link WorkerFault}; deadlines are the caller's.
 *
 * <p>Each stream has a new connection, so a broken one is never merely a stale one from a pool. Short calls are pooled,
 * and repeated once on a new connection.
 */
@Component
public final class WorkerClient implements DisposableBean {
    private static final int MAX_EVENT_BYTES = 1 << 20;
    private static final int MAX_POOLED_PER_WORKER = 64;
    private static final int MAX_WAITING_PER_WORKER = 4096;
    private static final Duration MAX_IDLE = Duration.ofSeconds(20);
    private static final Duration MAX_DNS_AGE = Duration.ofSeconds(2);

    /** Not Spring's mapper: settings meant for the public API must not change the protocol. */
    private final JsonMapper json = new JsonMapper();

    private final ConnectionProvider callPool = pool("calls");
    /** Apart, so that a rush of calls cannot delay the renewal of leases. */
    private final ConnectionProvider pollPool = pool("polls");

    /** Polls have a thread too, or a frontend with a backlog would take its own delay for the workers' silence. */
    private final LoopResources pollThread = LoopResources.create("baton-polls", 1, true);

    private final Connections calls;
    private final Connections polls;

    private record Connections(WebClient pooled, WebClient fresh) {
        <T> Mono<T> call(Function<WebClient, Mono<T>> call) {
            return call.apply(pooled)
                    .onErrorResume(
                            error -> WorkerFault.of(error).kind() == WorkerFault.Kind.BROKEN,
                            error -> call.apply(fresh))
                    .onErrorMap(WorkerFault::of);
        }
    }

    WorkerClient(ClusterSettings settings, ObservationRegistry observations) {
        WebClient.Builder untraced = WebClient.builder()
                .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(WorkerApi.MAX_BODY_BYTES))
                .defaultHeader(WorkerApi.FRONTEND_HEADER, UUID.randomUUID().toString());
        if (!settings.clusterToken().isEmpty()) {
            untraced.defaultHeader(HttpHeaders.AUTHORIZATION, "Bearer " + settings.clusterToken());
        }
        polls = connections(untraced, pollPool, http -> http.runOn(pollThread));
        calls = connections(untraced.clone().observationRegistry(observations), callPool, http -> http);
    }

    /** Each element is the events that arrived together. */
    public <E> Flux<List<E>> stream(Worker worker, String path, Object body, Class<E> event, String requestId) {
        ObjectReader reader = json.readerFor(event);
        return post(calls.fresh(), worker, path, body, requestId)
                .accept(MediaType.APPLICATION_NDJSON, MediaType.APPLICATION_JSON)
                .retrieve()
                .onStatus(status -> !status.is2xxSuccessful(), this::refusal)
                .bodyToFlux(DataBuffer.class)
                .transformDeferred(chunks -> chunks.map(new LineDecoder<E>(reader::readValue, MAX_EVENT_BYTES)::decode))
                .doOnNext(events -> worker.markHeard())
                .onErrorMap(WorkerFault::of);
    }

    public <T> Mono<T> call(Worker worker, String path, Object body, Class<T> reply, String requestId) {
        return calls.call(client -> read(post(client, worker, path, body, requestId), reply))
                .doOnNext(answer -> worker.markHeard());
    }

    /** A call with no reply that steers a stream. It has a new connection, so it never waits for one in the pool. */
    public Mono<Void> command(Worker worker, String path, Object body, String requestId) {
        return read(post(calls.fresh(), worker, path, body, requestId), Void.class)
                .onErrorMap(WorkerFault::of);
    }

    <T> Mono<T> get(String url, String path, Class<T> reply) {
        return polls.call(client -> read(client.get().uri(URI.create(url + path)), reply))
                .switchIfEmpty(Mono.error(() -> WorkerFault.broken("the reply is empty")));
    }

    /** The next of the changes to the worker's cache. */
    Mono<CacheReport> cacheReport(Worker worker) {
        return polls.call(client -> read(
                        post(client, worker, WorkerApi.CACHE, worker.cache().cursor(), "cache-report"),
                        CacheReport.class))
                .switchIfEmpty(Mono.error(() -> WorkerFault.broken("the reply is empty")));
    }

    @Override
    public void destroy() {
        callPool.dispose();
        pollPool.dispose();
        pollThread.dispose();
    }

    private WebClient.RequestHeadersSpec<?> post(
            WebClient client, Worker worker, String path, Object body, String requestId) {
        return client.post()
                .uri(URI.create(worker.url() + path))
                .contentType(MediaType.APPLICATION_JSON)
                .header(WorkerApi.INCARNATION_HEADER, worker.status().incarnation())
                .header(WorkerApi.REQUEST_ID_HEADER, requestId)
                // Made on demand, so that an open stream does not keep its prompt's JSON alive.
                .body(Mono.fromSupplier(() -> json.writeValueAsBytes(body)), byte[].class);
    }

    private <T> Mono<T> read(WebClient.RequestHeadersSpec<?> request, Class<T> reply) {
        return request.retrieve()
                .onStatus(status -> !status.is2xxSuccessful(), this::refusal)
                .bodyToMono(byte[].class)
                .map(bytes -> json.readValue(bytes, reply))
                .onErrorMap(JacksonException.class, e -> WorkerFault.broken("the reply is not a Baton worker's"));
    }

    private Mono<WorkerFault> refusal(ClientResponse response) {
        int status = response.statusCode().value();
        return response.bodyToMono(byte[].class)
                .map(bytes -> json.readValue(bytes, WorkerError.class))
                .onErrorComplete(JacksonException.class)
                .filter(error -> error.code() != null)
                .defaultIfEmpty(new WorkerError(codeOf(status), "HTTP status " + status))
                .map(WorkerFault::refused);
    }

    /** For a refusal by the worker's web server or a proxy, which has no {@link WorkerError}. */
    private static WorkerError.Code codeOf(int status) {
        return switch (status) {
            case 401, 403 -> WorkerError.Code.UNAUTHORIZED;
            case 413 -> WorkerError.Code.TOO_LONG;
            case 429 -> WorkerError.Code.OVERLOADED;
            case 503 -> WorkerError.Code.DRAINING;
            default -> WorkerError.Code.INTERNAL;
        };
    }

    private static Connections connections(
            WebClient.Builder builder, ConnectionProvider pool, UnaryOperator<HttpClient> threads) {
        return new Connections(
                client(builder, threads.apply(HttpClient.create(pool))),
                client(builder, threads.apply(HttpClient.newConnection().keepAlive(false))));
    }

    private static WebClient client(WebClient.Builder builder, HttpClient http) {
        HttpClient tuned = http.disableRetry(true).resolver(dns -> dns.cacheMaxTimeToLive(MAX_DNS_AGE));
        return builder.clone()
                .clientConnector(new ReactorClientHttpConnector(tuned))
                .build();
    }

    private static ConnectionProvider pool(String name) {
        return ConnectionProvider.builder("baton-" + name)
                .maxConnections(MAX_POOLED_PER_WORKER)
                .pendingAcquireMaxCount(MAX_WAITING_PER_WORKER)
                .maxIdleTime(MAX_IDLE)
                .evictInBackground(MAX_IDLE)
                .disposeInactivePoolsInBackground(MAX_IDLE, MAX_IDLE)
                .build();
    }
}
