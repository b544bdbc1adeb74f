package dev.baton.frontend.engines.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.frontend.cluster.LineDecoder;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.protocol.WorkerApi;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** One outside worker's HTTP interface. Every error is a {@link WorkerFault}; deadlines are the caller's. */
public final class WorkerServer {
    /** For an event too: vLLM repeats the prompt's ids in its first. */
    static final int MAX_REPLY_BYTES = 32 << 20;

    private static final JsonMapper JSON = new JsonMapper();
    private static final byte[] DATA = "data: {".getBytes(UTF_8);

    private final String url;
    private final String apiKey;
    private final Adapter adapter;
    private final WebClient calls;
    private final WebClient polls;

    WorkerServer(String url, String apiKey, Adapter adapter, WebClient calls, WebClient polls) {
        this.url = url;
        this.apiKey = apiKey;
        this.adapter = adapter;
        this.calls = calls;
        this.polls = polls;
    }

    public URI url() {
        return URI.create(url);
    }

    /** The body may be empty. */
    public Mono<String> getText(String path) {
        return retrieve(polls.get().uri(URI.create(url + path)))
                .bodyToMono(String.class)
                .defaultIfEmpty("")
                .onErrorMap(WorkerFault::of);
    }

    public Mono<JsonNode> get(String path) {
        return json(retrieve(polls.get().uri(URI.create(url + path))));
    }

    public Mono<JsonNode> post(Call call) {
        return json(send(call, null));
    }

    Mono<JsonNode> post(Call call, String requestId) {
        return json(send(call, requestId));
    }

    /** Server-sent events. Each element is those that arrived together, and may be none. */
    Flux<List<JsonNode>> stream(Call call, String requestId) {
        return send(call, requestId)
                .bodyToFlux(DataBuffer.class)
                .transformDeferred(
                        chunks -> chunks.map(new LineDecoder<JsonNode>(WorkerServer::event, MAX_REPLY_BYTES)::decode))
                .onErrorMap(WorkerFault::of);
    }

    /** Every event of these engines is one line. A final {@code [DONE]} says nothing, as it follows errors too. */
    private static @Nullable JsonNode event(byte[] bytes, int start, int length) {
        int prefix = DATA.length - 1;
        return length > prefix && Arrays.equals(bytes, start, start + DATA.length, DATA, 0, DATA.length)
                ? JSON.readTree(bytes, start + prefix, length - prefix)
                : null;
    }

    private WebClient.ResponseSpec send(Call call, @Nullable String requestId) {
        return retrieve(calls.post()
                .uri(URI.create(url + call.path()))
                .contentType(MediaType.APPLICATION_JSON)
                .headers(headers -> {
                    call.headers().forEach(headers::set);
                    if (requestId != null) {
                        headers.set(WorkerApi.REQUEST_ID_HEADER, requestId);
                    }
                })
                // Made on demand, so that an open stream does not keep its prompt's JSON alive.
                .body(Mono.fromSupplier(() -> JSON.writeValueAsBytes(call.body())), byte[].class));
    }

    private WebClient.ResponseSpec retrieve(WebClient.RequestHeadersSpec<?> request) {
        if (!apiKey.isEmpty()) {
            request.header(HttpHeaders.AUTHORIZATION, "Bearer " + apiKey);
        }
        return request.retrieve().onStatus(status -> !status.is2xxSuccessful(), this::refusal);
    }

    private static Mono<JsonNode> json(WebClient.ResponseSpec response) {
        return response.bodyToMono(byte[].class)
                .map(JSON::readTree)
                .onErrorComplete(JacksonException.class)
                .filter(JsonNode::isObject)
                .switchIfEmpty(Mono.error(() -> WorkerFault.broken("the reply is not a JSON object")))
                .onErrorMap(WorkerFault::of);
    }

    private Mono<WorkerFault> refusal(ClientResponse response) {
        return response.bodyToMono(byte[].class)
                .map(JSON::readTree)
                .onErrorComplete(JacksonException.class)
                .defaultIfEmpty(MissingNode.getInstance())
                .map(body -> adapter.fault(response.statusCode().value(), body));
    }
}
