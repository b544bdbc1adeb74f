package dev.baton.frontend.engines.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.Role;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.LoopResources;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the fakes of the three engines share: a port that can die and come back, scripted faults, and a model. That model's
 * ids are bytes, and each of its tokens is a letter that depends on all of the KV before it, so wrong KV shows.
 */
abstract class FakeWorker {
    static final String MODEL = "their-name";
    static final String KEY = "workers-key";
    static final int CONTEXT = 2000;
    static final int START = 256;
    static final int END = 257;
    private static final int NEVER = Integer.MAX_VALUE;
    private static final LoopResources LOOP = LoopResources.create("fake-workers", 1, true);

    final Role role;
    final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger open = new AtomicInteger();

    /** Streams bring no more than this many tokens, and stay open. */
    volatile int pauseAfter;

    /** After this many tokens, a stream ends with {@link #failure}. */
    volatile int failAfter;

    volatile String failure;

    /** The answer's last token is the end token, once prompt and answer are this long. */
    volatile int endAt;

    /** The token of this index is counted and never sent. */
    volatile int dropped;

    /** No request gets anywhere, though polls are answered. */
    volatile boolean hung;

    /** Nothing at all is answered. */
    volatile boolean frozen;

    /** Its KV is gone by the time that a decode worker wants it. */
    volatile boolean losesKv;

    /** No hand-over to it works. */
    volatile boolean takesNoKv;

    /** It keeps to itself where a prompt's KV came from. */
    volatile boolean givesNoAccount;

    volatile HttpHeaders lastHeaders;
    volatile int refusal;
    volatile int othersRequests;
    volatile int idShift;

    private final Set<Channel> connections = ConcurrentHashMap.newKeySet();
    private DisposableServer server;
    private int port;

    /** A reply's status and body. */
    record Reply(int status, Flux<String> body) {
        static Reply of(int status, String json) {
            return new Reply(status, Flux.just(json));
        }

        static Reply ok(Mono<String> json) {
            return new Reply(200, json.flux());
        }
    }

    FakeWorker(Role role) {
        this.role = role;
        heal();
        listen();
    }

    /** Null for a route that the engine lacks. */
    abstract Reply get(String path);

    abstract Reply generate(JsonNode body, HttpHeaders headers);

    abstract Reply tokenize(String path, JsonNode body);

    abstract String error(int status, String message);

    /** As the engine writes one in a stream. */
    abstract String errorEvent();

    abstract int[] prompt(JsonNode body);

    abstract JsonNode sampling(JsonNode body);

    abstract String grammar(JsonNode body);

    final void heal() {
        pauseAfter = failAfter = endAt = dropped = NEVER;
        hung = frozen = losesKv = takesNoKv = givesNoAccount = false;
        refusal = othersRequests = idShift = 0;
        failure = "";
        requests.clear();
    }

    /** On the port that it had before. */
    final void listen() {
        if (server == null) {
            server = HttpServer.create()
                    .runOn(LOOP)
                    .host("127.0.0.1")
                    .port(port)
                    .doOnChannelInit((observer, channel, address) -> connections.add(channel))
                    .handle((request, response) -> request.receive()
                            .aggregate()
                            .asString(UTF_8)
                            .defaultIfEmpty("{}")
                            .flatMap(body -> frozen ? Mono.never() : send(route(request, json(body)), response)))
                    .bindNow();
            port = server.port();
        }
    }

    /** As at SIGTERM: the open streams stay. */
    final void closePort() {
        if (server != null) {
            server.channel().close().syncUninterruptibly();
            server = null;
        }
        frozen = true;
    }

    final void kill() {
        closePort();
        connections.forEach(Channel::close);
        connections.clear();
    }

    final int port() {
        return port;
    }

    final String id() {
        return "127.0.0.1:" + port;
    }

    final JsonNode lastRequest() {
        return requests.get(requests.size() - 1);
    }

    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    static String event(String json) {
        return "data: " + json.replace("\n", "") + "\n\n";
    }

    /** Like the real ones, it makes a control token of its name wherever that stands. */
    static int[] encode(String text) {
        return new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1)
                .replace("<|im_start|>", Character.toString(START))
                .replace("<|im_end|>", Character.toString(END))
                .chars()
                .toArray();
    }

    /** What a healthy worker makes of this KV. */
    static String answer(int[] kv, int length) {
        var text = new StringBuilder();
        int state = Arrays.hashCode(kv);
        while (text.length() < length) {
            char next = (char) ('a' + Math.floorMod((state * 0x9E3779B1) >> 8, 26));
            text.append(next);
            state = 31 * state + next;
        }
        return text.toString();
    }

    final String tokens(String text) {
        return Arrays.toString(
                Arrays.stream(encode(text)).map(id -> id + idShift).toArray());
    }

    final int[] output(int[] kv, int maxTokens) {
        int[] ids = answer(kv, Math.min(maxTokens, endAt - kv.length)).chars().toArray();
        if (kv.length + ids.length == endAt) {
            ids[ids.length - 1] = END;
        }
        return ids;
    }

    /** The finish reason that goes with the token of this index, as JSON. */
    static String finish(int[] output, int index) {
        return index < output.length - 1 ? "null" : output[index] == END ? "\"stop\"" : "\"length\"";
    }

    /** One event for each token and then the trailer, or what the script makes of that. */
    final Flux<String> stream(int[] output, IntFunction<String> eventOf, String trailer) {
        return Flux.range(0, output.length)
                .take(Math.min(failAfter, output.length))
                .filter(index -> index != dropped)
                .concatMap(index -> once(() -> index < pauseAfter).thenReturn(event(eventOf.apply(index))))
                .concatWithValues(failAfter < output.length ? failure : trailer);
    }

    static Mono<Void> once(BooleanSupplier condition) {
        return Mono.defer(() -> condition.getAsBoolean()
                ? Mono.empty()
                : Flux.interval(Duration.ofMillis(10))
                        .onBackpressureDrop()
                        .takeUntil(tick -> condition.getAsBoolean())
                        .then());
    }

    private Reply route(HttpServerRequest request, JsonNode body) {
        if (!("Bearer " + KEY).equals(request.requestHeaders().get("Authorization"))) {
            return Reply.of(401, "{\"error\": \"Unauthorized\"}");
        }
        if (request.uri().endsWith("tokenize")) {
            return tokenize(request.uri(), body);
        }
        if (request.method().name().equals("GET")) {
            return Objects.requireNonNullElse(get(request.uri()), Reply.of(404, "{\"detail\": \"Not Found\"}"));
        }
        requests.add(body);
        lastHeaders = request.requestHeaders();
        if (refusal != 0) {
            return Reply.of(refusal, error(refusal, "not now,\\nnot here"));
        }
        Reply reply = generate(body, request.requestHeaders());
        return new Reply(
                reply.status(),
                once(() -> !hung)
                        .thenMany(reply.body())
                        .doOnSubscribe(subscription -> open.incrementAndGet())
                        .doFinally(signal -> open.decrementAndGet()));
    }

    private static Mono<Void> send(Reply reply, HttpServerResponse response) {
        return response.status(reply.status()).sendString(reply.body(), UTF_8).then();
    }
}
