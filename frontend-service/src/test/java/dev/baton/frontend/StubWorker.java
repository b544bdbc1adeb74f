package dev.baton.frontend;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.CacheReport;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.Detokenized;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.EmbedRequest;
import dev.baton.protocol.FetchEvent;
import dev.baton.protocol.FetchRequest;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Hold;
import dev.baton.protocol.ModelCard;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.Role;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.TokenIds;
import dev.baton.protocol.TokenizeRequest;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.json.JsonMapper;

/**
 * A loopback worker with no model. A test scripts it by assigning its fields, at any time. A token is one byte of
 * UTF-8, and its id is that byte's value.
 */
public final class StubWorker implements AutoCloseable {
    public static final int BOS = 256;
    public static final int EOS = 257;
    public static final int BLOCK_TOKENS = 64;
    public static final Fingerprint FINGERPRINT = fingerprint("stub-weights", "f16");
    public static final WorkerStatus.Cache CACHE =
            new WorkerStatus.Cache(BlockLayout.byPosition(BLOCK_TOKENS), 0, 0, 64 << 20, 0, 0);

    private static final JsonMapper JSON = new JsonMapper();

    /** A call that the worker has had, other than a poll. */
    public record Call(String path, HttpHeaders headers, Object body) {}

    public final String id;
    public final List<Call> calls = new CopyOnWriteArrayList<>();
    public final AtomicInteger polls = new AtomicInteger();
    public final AtomicInteger openStreams = new AtomicInteger();
    /** The calls that came while it was frozen. */
    public final AtomicInteger ignored = new AtomicInteger();

    public volatile String incarnation = UUID.randomUUID().toString();
    public volatile String model = "stub";
    public volatile Fingerprint fingerprint = FINGERPRINT;
    public volatile String corePool = "";
    public volatile WorkerStatus.Cache cache = CACHE;
    public volatile int contextLimit = 8192;
    public volatile WorkerStatus.State state = WorkerStatus.State.READY;
    public volatile WorkerStatus.Load load = new WorkerStatus.Load(0, 16_384, 0, 0, 0, 0, 0, Map.of());
    public volatile WorkerStatus.Activity activity = new WorkerStatus.Activity(1, 0, 0, Map.of());
    public volatile ModelCard card = new ModelCard(
            "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant: ", "<s>", "</s>", 258);
    /** Otherwise it caches nothing. */
    public volatile boolean cachesAsExpected;

    public volatile String clusterToken;
    public volatile HttpHeaders lastPoll;
    /** Takes connections and answers nothing, like a stopped process. */
    public volatile boolean frozen;

    /** Answers everything but polls, like a worker whose polls wait behind a rush of calls. */
    public volatile boolean ignoresPolls;

    public volatile boolean heartbeats = true;

    /** What follows Prefilled. An error in it cuts the stream short. */
    public volatile Function<GenerateRequest, Flux<DecodeEvent>> answer = says("Hello!");
    /** The whole stream. By default it admits, awaits blocks if the request wants that, and gives the answer. */
    public volatile Function<GenerateRequest, Flux<DecodeEvent>> onGenerate =
            request -> StubTickets.admit(this, request).concatWith(Flux.defer(() -> answer.apply(request)));

    public volatile Function<PrefillRequest, Flux<PrefillEvent>> onPrefill = request -> {
        StubTickets.deliver(request.ticket());
        return Flux.just(new PrefillEvent.Done());
    };
    /** A delay here is a worker that takes the call, and acts on it only after its batch. */
    public volatile Consumer<SwitchSource> onSwitchSource = StubTickets::switchSource;

    public volatile Function<EmbedRequest, Flux<EmbedEvent>> onEmbed = StubWorker::embeds;

    public volatile Function<CacheReport.Cursor, CacheReport> onCache;
    public volatile Function<FetchRequest, Flux<FetchEvent>> onFetch =
            request -> Flux.just(new FetchEvent.Failed(new WorkerError(WorkerError.Code.OVERLOADED, "no cache")));
    public volatile Function<PrefillRequest, Flux<FetchEvent>> onCopy;

    public volatile Consumer<Hold> onHold = hold -> {};
    /** Gives {@link TokenIds}, or a {@link WorkerError}. */
    public volatile Function<TokenizeRequest, Object> onTokenize = request -> new TokenIds(IntStream.concat(
                    request.addBos() ? IntStream.of(BOS) : IntStream.empty(), IntStream.of(ids(request.text())))
            .toArray());

    private final Role role;
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final DisposableServer server;

    public StubWorker(Role role, String id, int port) {
        this(role, id, port, server -> server);
    }

    public StubWorker(Role role, String id, int port, UnaryOperator<HttpServer> setUp) {
        this.role = role;
        this.id = id;
        this.server = setUp.apply(HttpServer.create())
                .host("127.0.0.1")
                .port(port)
                .doOnChannelInit((observer, channel, address) -> connections.add(channel))
                .handle((request, response) -> request.receive()
                        .aggregate()
                        .asByteArray()
                        .defaultIfEmpty(new byte[0])
                        .flatMap(body -> handle(request, body, response)))
                .bindNow();
    }

    public static StubWorker decode(String id) {
        return new StubWorker(Role.DECODE, id, 0);
    }

    public static StubWorker prefill(String id) {
        return new StubWorker(Role.PREFILL, id, 0);
    }

    public static Fingerprint fingerprint(String weights, String kvType) {
        return new Fingerprint(weights, kvType, false, "default", BLOCK_TOKENS, "stub", WorkerApi.VERSION);
    }

    /** Answers with this text and an end-of-generation token, minding earlier attempts' output and the token limit. */
    public static Function<GenerateRequest, Flux<DecodeEvent>> says(String text) {
        int[] all = IntStream.concat(IntStream.of(ids(text)), IntStream.of(EOS)).toArray();
        return request -> {
            int from = request.tokens().length - request.promptLength();
            int to = Math.min(all.length, request.maxTokens());
            var reason = to == all.length ? DecodeEvent.FinishReason.STOP : DecodeEvent.FinishReason.LENGTH;
            return Flux.range(from, to - from)
                    .<DecodeEvent>map(i -> token(all[i]))
                    .concatWithValues(new DecodeEvent.Finished(reason));
        };
    }

    /** The names of the full blocks of a text's first tokens. */
    public static long[] blocks(String text, int tokens) {
        var chain = new TokenChain(FINGERPRINT, null, ids(text));
        return IntStream.rangeClosed(1, tokens / BLOCK_TOKENS)
                .mapToLong(block -> chain.hashUpTo(block * BLOCK_TOKENS).high())
                .toArray();
    }

    /** From now on it reports these blocks, one at a time. Once only. */
    public StubWorker holding(long[] blocks) {
        onCache = cursor -> {
            int next = (int) cursor.after();
            return new CacheReport(
                    next == 0,
                    new long[] {blocks[next]},
                    new long[0],
                    new CacheReport.Cursor(next + 1, 0),
                    next + 1 < blocks.length);
        };
        cache = new WorkerStatus.Cache(CACHE.layout(), blocks.length, 0, CACHE.memoryCapacity(), 0, 0);
        return this;
    }

    /** Makes it a worker of an embedding model. The frontend reads that once for each incarnation. */
    public StubWorker embedding() {
        model = "embedder";
        fingerprint = fingerprint("embedder-weights", "f16");
        card = new ModelCard(null, "<s>", "</s>", 258, 3);
        incarnation = UUID.randomUUID().toString();
        return this;
    }

    /** Each input's vector is its last token, its length and 12. The last input's comes first. */
    public static Flux<EmbedEvent> embeds(EmbedRequest request) {
        int count = request.inputs().size();
        return Flux.range(1, count)
                .<EmbedEvent>map(fromEnd -> {
                    int[] input = request.inputs().get(count - fromEnd);
                    return new EmbedEvent.Vector(
                            count - fromEnd, new float[] {input[input.length - 1], input.length, 12});
                })
                .startWith(new EmbedEvent.Admitted());
    }

    public static DecodeEvent.Token token(int id) {
        return new DecodeEvent.Token(id, id == EOS ? new byte[0] : new byte[] {(byte) id}, false, null, id == EOS);
    }

    public static Flux<DecodeEvent> fails(WorkerError.Code code) {
        return Flux.just(new DecodeEvent.Failed(new WorkerError(code, "scripted " + code)));
    }

    public static int[] ids(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return IntStream.range(0, bytes.length).map(i -> bytes[i] & 0xff).toArray();
    }

    /** Leaves out BOS and EOS. */
    public static String text(int[] ids) {
        var bytes = new ByteArrayOutputStream();
        IntStream.of(ids).filter(id -> id < BOS).forEach(bytes::write);
        return bytes.toString(UTF_8);
    }

    public int port() {
        return server.port();
    }

    public String url() {
        return "http://127.0.0.1:" + port();
    }

    /** The bodies of this type that it has had, oldest first. */
    public <T> List<T> received(Class<T> type) {
        return calls.stream()
                .map(Call::body)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public void dropConnections() {
        connections.close();
    }

    /** Dies at once, like a killed process. */
    @Override
    public void close() {
        server.channel().close().awaitUninterruptibly();
        dropConnections();
    }

    private Mono<Void> handle(HttpServerRequest request, byte[] body, HttpServerResponse response) {
        HttpHeaders headers = request.requestHeaders().copy();
        String path = request.uri();
        if (frozen || (ignoresPolls && path.equals(WorkerApi.STATUS))) {
            ignored.incrementAndGet();
            return Mono.never();
        }
        if (clusterToken != null && !("Bearer " + clusterToken).equals(headers.get("Authorization"))) {
            return reply(response, new WorkerError(WorkerError.Code.UNAUTHORIZED, "wrong token"));
        }
        if (!incarnation.equals(headers.get(WorkerApi.INCARNATION_HEADER, incarnation))) {
            return reply(response, new WorkerError(WorkerError.Code.RESTARTED, "another incarnation"));
        }
        return switch (path) {
            case WorkerApi.STATUS -> {
                lastPoll = headers;
                polls.incrementAndGet();
                yield reply(response, status());
            }
            case WorkerApi.MODEL -> reply(response, card);
            case WorkerApi.TOKENIZE ->
                reply(response, onTokenize.apply(note(path, headers, body, TokenizeRequest.class)));
            case WorkerApi.DETOKENIZE ->
                reply(
                        response,
                        new Detokenized(
                                text(note(path, headers, body, TokenIds.class).tokens())));
            case WorkerApi.SWITCH_SOURCE -> {
                onSwitchSource.accept(note(path, headers, body, SwitchSource.class));
                yield response.status(204).send();
            }
            case WorkerApi.HOLD -> {
                onHold.accept(note(path, headers, body, Hold.class));
                yield response.status(204).send();
            }
            case WorkerApi.GENERATE ->
                stream(
                        response,
                        onGenerate.apply(note(path, headers, body, GenerateRequest.class)),
                        new DecodeEvent.Heartbeat());
            case WorkerApi.PREFILL ->
                stream(
                        response,
                        onPrefill.apply(note(path, headers, body, PrefillRequest.class)),
                        new PrefillEvent.Heartbeat());
            case WorkerApi.CACHE -> reply(response, onCache.apply(JSON.readValue(body, CacheReport.Cursor.class)));
            case WorkerApi.FETCH ->
                stream(
                        response,
                        onFetch.apply(note(path, headers, body, FetchRequest.class)),
                        new FetchEvent.Heartbeat());
            case WorkerApi.COPY ->
                stream(
                        response,
                        onCopy.apply(note(path, headers, body, PrefillRequest.class)),
                        new FetchEvent.Heartbeat());
            case WorkerApi.EMBED ->
                stream(
                        response,
                        onEmbed.apply(note(path, headers, body, EmbedRequest.class)),
                        new EmbedEvent.Heartbeat());
            default -> response.sendNotFound();
        };
    }

    private WorkerStatus status() {
        return new WorkerStatus(
                id,
                incarnation,
                role,
                4242,
                state,
                model,
                fingerprint,
                List.of("tcp"),
                contextLimit,
                1024,
                cache,
                128,
                corePool,
                load,
                activity);
    }

    private <T> T note(String path, HttpHeaders headers, byte[] body, Class<T> type) {
        T value = JSON.readValue(body, type);
        calls.add(new Call(path, headers, value));
        return value;
    }

    private static Mono<Void> reply(HttpServerResponse response, Object body) {
        return response.status(body instanceof WorkerError error ? error.code().httpStatus() : 200)
                .header("Content-Type", "application/json")
                .sendByteArray(Mono.just(JSON.writeValueAsBytes(body)))
                .then();
    }

    private <E> Mono<Void> stream(HttpServerResponse response, Flux<E> events, E heartbeat) {
        Flux<E> beats = Flux.interval(Duration.ofMillis(100))
                .onBackpressureDrop()
                .filter(tick -> heartbeats)
                .map(tick -> heartbeat);
        // An error waits its turn behind the events before it, and ends the body without its last event.
        Flux<String> lines = events.onErrorComplete()
                .publish(shared -> shared.mergeWith(beats.takeUntilOther(shared.then())))
                .filter(event -> !frozen)
                .map(event -> JSON.writeValueAsString(event) + "\n");
        openStreams.incrementAndGet();
        return response.header("Content-Type", "application/x-ndjson")
                .sendString(lines)
                .then()
                .doFinally(signal -> openStreams.decrementAndGet());
    }
}
