package dev.baton.frontend.engines.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.frontend.cluster.Exchange;
import dev.baton.frontend.cluster.LineDecoder;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.protocol.WorkerApi;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** One outside worker's HTTP interface. Every error is a {@link WorkerFault}; deadlines are the caller's. */
public final class WorkerServer {
    /** For an event too: vLLM repeats the prompt's ids in its first. */
    private static final int MAX_REPLY_BYTES = 32 << 20;

    private static final JsonMapper JSON = new JsonMapper();
    private static final byte[] DATA = "data: {".getBytes(UTF_8);

    private final URI url;
    private final String apiKey;
    private final Adapter adapter;
    private final EngineClient client;

    /** By path, of which an adapter has a few. */
    private final Map<String, HttpClient.RequestSender> posts = new ConcurrentHashMap<>();

    WorkerServer(String url, String apiKey, Adapter adapter, EngineClient client) {
        this.url = URI.create(url);
        this.apiKey = apiKey;
        this.adapter = adapter;
        this.client = client;
    }

    public URI url() {
        return url;
    }

    /** The body may be empty. */
    public Mono<String> getText(String path) {
        return Exchange.of(
                        client.get(URI.create(url + path)),
                        (headers, trace) -> authorise(headers),
                        () -> new byte[0],
                        checked(WorkerServer::whole),
                        () -> false)
                .single()
                .map(bytes -> new String(bytes, UTF_8));
    }

    public Mono<JsonNode> get(String path) {
        return getText(path).map(text -> object(text.getBytes(UTF_8)));
    }

    public Mono<JsonNode> post(Call call) {
        return post(call, null);
    }

    Mono<JsonNode> post(Call call, @Nullable String requestId) {
        return send(call, requestId, WorkerServer::whole).single().map(WorkerServer::object);
    }

    /** Server-sent events. Each element is those that arrived together, and may be none. */
    Flux<List<JsonNode>> stream(Call call, String requestId) {
        return send(
                call,
                requestId,
                body -> body.asByteArray()
                        .map(new LineDecoder<JsonNode>(WorkerServer::event, MAX_REPLY_BYTES)::decode));
    }

    /** Every event of these engines is one line. A final {@code [DONE]} says nothing, as it follows errors too. */
    private static @Nullable JsonNode event(byte[] bytes, int start, int length) {
        int prefix = DATA.length - 1;
        return length > prefix && Arrays.equals(bytes, start, start + DATA.length, DATA, 0, DATA.length)
                ? JSON.readTree(bytes, start + prefix, length - prefix)
                : null;
    }

    private <T> Flux<T> send(Call call, @Nullable String requestId, Function<ByteBufFlux, Publisher<T>> read) {
        return Exchange.of(
                posts.computeIfAbsent(call.path(), path -> client.post(URI.create(url + path))),
                (headers, trace) -> {
                    authorise(headers).set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
                    call.headers().forEach(headers::set);
                    client.trace().add(trace, headers);
                    if (requestId != null) {
                        headers.set(WorkerApi.REQUEST_ID_HEADER, requestId);
                    }
                },
                () -> JSON.writeValueAsBytes(call.body()),
                checked(read),
                () -> false);
    }

    private HttpHeaders authorise(HttpHeaders headers) {
        return apiKey.isEmpty() ? headers : headers.set(HttpHeaderNames.AUTHORIZATION, "Bearer " + apiKey);
    }

    private <T> BiFunction<HttpClientResponse, ByteBufFlux, Publisher<T>> checked(
            Function<ByteBufFlux, Publisher<T>> read) {
        return (response, body) -> response.status().code() == 200
                ? read.apply(body)
                : whole(body)
                        .flatMap(bytes ->
                                Mono.error(adapter.fault(response.status().code(), tree(bytes))));
    }

    private static Mono<byte[]> whole(ByteBufFlux body) {
        return Exchange.whole(body, MAX_REPLY_BYTES);
    }

    private static JsonNode object(byte[] bytes) {
        JsonNode json = tree(bytes);
        if (!json.isObject()) {
            throw WorkerFault.broken("the reply is not a JSON object");
        }
        return json;
    }

    private static JsonNode tree(byte[] bytes) {
        try {
            return JSON.readTree(bytes);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }
}
