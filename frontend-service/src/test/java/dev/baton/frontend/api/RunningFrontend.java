package dev.baton.frontend.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The real frontend on a loopback port, over two stub workers. Its client asks for h2c, as the JDK's does by default. */
final class RunningFrontend implements AutoCloseable, BeforeEachCallback, AfterAllCallback {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String CHAT = "/v1/chat/completions";
    static final String TEXT = "/v1/completions";
    static final String RESPONSES = "/v1/responses";
    static final String MESSAGES = "/v1/messages";

    /** The setting for a template with reasoning and tools. */
    static final String AGENT_TEMPLATE = "--baton.api.chat-template=src/test/resources/api/agent.jinja";

    final StubWorker prefill = StubWorker.prefill("prefill-0");
    final StubWorker decode = StubWorker.decode("decode-0");
    final HttpClient client = HttpClient.newHttpClient();
    final ConfigurableApplicationContext context;
    final int port;

    RunningFrontend(String... settings) {
        var arguments = new ArrayList<>(List.of(settings));
        arguments.add("--server.port=0");
        arguments.add("--baton.api.keep-alive=50ms");
        arguments.add("--baton.routing.resume-timeout=0s");
        arguments.add("--baton.discovery.min-workers=2");
        // A settings file lists them itself.
        String urls =
                settings.length > 0 && settings[0].startsWith("--baton.config") ? "stubs" : "baton.discovery.urls";
        arguments.add("--" + urls + "=" + prefill.url() + "," + decode.url());
        context = SpringApplication.run(FrontendApplication.class, arguments.toArray(String[]::new));
        port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        await().atMost(PATIENCE).until(() -> send(request("/health")).statusCode() == 200);
    }

    /** As an extension, one frontend serves a class's tests, each with workers as new. */
    @Override
    public void beforeEach(ExtensionContext test) {
        decode.answer = StubWorker.says("Hello!");
        decode.calls.clear();
        prefill.calls.clear();
    }

    @Override
    public void afterAll(ExtensionContext tests) {
        close();
    }

    /** A chat of one message, with these further fields. */
    static String chat(String fields) {
        return "{\"messages\": [{\"role\": \"user\", \"content\": \"Hi\"}]" + (fields.isEmpty() ? "" : ", ") + fields
                + "}";
    }

    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    /** The events of a stream, whose framing must be exact. */
    static List<JsonNode> events(String stream) {
        assertThat(stream).endsWith("\n\ndata: [DONE]\n\n");
        List<String> frames = List.of(stream.split("\n\n"));
        assertThat(frames).allMatch(frame -> frame.startsWith("data: ") || frame.equals(": keep-alive"));
        return frames.stream()
                .filter(frame -> frame.startsWith("data: {"))
                .map(frame -> json(frame.substring("data: ".length())))
                .toList();
    }

    /** The events of a stream in which each is named after its {@code type}. */
    static List<JsonNode> namedEvents(String stream) {
        assertThat(stream).endsWith("\n\n");
        var events = new ArrayList<JsonNode>();
        for (String frame : stream.split("\n\n")) {
            if (!frame.equals(": keep-alive")) {
                JsonNode event = json(frame.substring(frame.indexOf("\ndata: ") + "\ndata: ".length()));
                assertThat(frame).startsWith("event: " + event.path("type").asString() + "\ndata: {");
                events.add(event);
            }
        }
        return events;
    }

    /** The events' types, with each run of one type given once. */
    static List<String> outline(List<JsonNode> events) {
        List<String> types = each(events, "/type");
        return IntStream.range(0, types.size())
                .filter(index -> index == 0 || !types.get(index).equals(types.get(index - 1)))
                .mapToObj(types::get)
                .toList();
    }

    /** A call as the model writes it. */
    static String call(String name, String arguments) {
        return "<tool_call>{\"name\": \"" + name + "\", \"arguments\": " + arguments + "}</tool_call>";
    }

    /** What each event has at this JSON pointer, where it has anything. */
    static List<String> each(List<JsonNode> events, String pointer) {
        return events.stream()
                .map(event -> event.at(pointer))
                .filter(value -> !value.isMissingNode() && !value.isNull())
                .map(JsonNode::asString)
                .toList();
    }

    /** Checks status and shape, and gives the error object. */
    static JsonNode error(HttpResponse<String> response, int status, String param) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/json");
        assertThat(response.headers().firstValue("X-Request-ID")).isPresent();
        JsonNode error = json(response.body()).path("error");
        assertThat(error.propertyNames()).containsExactly("message", "type", "param", "code");
        assertThat(error.path("param").stringValue(null)).isEqualTo(param);
        return error;
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(PATIENCE);
    }

    HttpRequest.Builder request(String path, String body) {
        return request(path).POST(HttpRequest.BodyPublishers.ofString(body));
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        try {
            return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    HttpResponse<String> post(String path, String body) {
        return send(request(path, body));
    }

    JsonNode reply(String path, String body) {
        return json(succeed(path, body));
    }

    List<JsonNode> stream(String path, String body) {
        return events(succeed(path, body));
    }

    List<JsonNode> namedStream(String path, String body) {
        return namedEvents(succeed(path, body));
    }

    /** The text that this request has the model read. */
    String prompt(String path, String body) {
        succeed(path, body);
        GenerateRequest request = lastGenerate();
        return StubWorker.text(Arrays.copyOf(request.tokens(), request.promptLength()));
    }

    /** A stream's whole text. The listener has each line as it arrives. */
    String lines(String path, String body, Consumer<String> listener) {
        var text = new StringBuilder();
        client.sendAsync(request(path, body).build(), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body()
                .forEach(line -> {
                    listener.accept(line);
                    text.append(line).append('\n');
                });
        return text.toString();
    }

    /** Runs requests while the decode worker reads each prompt itself, and finds this much of it in its cache. */
    void withCachedTokens(int cached, Runnable requests) {
        Function<GenerateRequest, Flux<DecodeEvent>> usual = decode.onGenerate;
        decode.onGenerate = request -> Flux.<DecodeEvent>just(
                        new DecodeEvent.Admitted(cached, 1),
                        new DecodeEvent.Prefilled(
                                "none", 0, 0, request.promptLength() - cached, new CachedTokens(cached, 0, 0)))
                .concatWith(StubWorker.says("a").apply(request));
        try {
            requests.run();
        } finally {
            decode.onGenerate = usual;
        }
    }

    GenerateRequest lastGenerate() {
        List<GenerateRequest> all = decode.received(GenerateRequest.class);
        return all.get(all.size() - 1);
    }

    void awaitOpenStreams(int count) {
        await().atMost(PATIENCE).until(() -> decode.openStreams.get() == count);
    }

    @Override
    public void close() {
        // The frontend goes last, since it takes the event loops that the stubs share.
        if (context.isActive()) {
            prefill.close();
            decode.close();
            context.close();
        }
    }

    private String succeed(String path, String body) {
        HttpResponse<String> response = post(path, body);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }
}
