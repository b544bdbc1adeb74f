package dev.baton.frontend.engines.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.engines.files.TinyTokenizer;
import dev.baton.protocol.Role;
import dev.baton.settings.reload.Reloadable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.reactivestreams.FlowAdapters;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.BaseSubscriber;
import tools.jackson.databind.JsonNode;

/** The real frontend over two fake workers of each role, which serve the model {@code theirs}. */
final class Deployment<W extends FakeWorker> implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final List<W> prefill;
    final List<W> decode;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ConfigurableApplicationContext context;
    private final int port;

    /** A streamed reply that is being read. */
    static final class Streamed {
        final List<JsonNode> events = new CopyOnWriteArrayList<>();
        CompletableFuture<?> done;

        String text() {
            return events.stream()
                    .map(event -> event.at("/choices/0/text").asString(""))
                    .collect(Collectors.joining());
        }

        /** The event with the report or the error. */
        JsonNode end() {
            await().atMost(PATIENCE).until(done::isDone);
            return events.stream()
                    .filter(event -> event.has("baton") || event.has("error"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** Each setting is {@code name=value}, under {@code baton.}. */
    Deployment(String engine, Function<Role, W> workers, Path folder, String... settings) throws IOException {
        prefill = List.of(workers.apply(Role.PREFILL), workers.apply(Role.PREFILL));
        decode = List.of(workers.apply(Role.DECODE), workers.apply(Role.DECODE));
        TinyTokenizer.byteLevel()
                .control("<|im_start|>", "<|im_end|>")
                .load(folder, "tokenizer_config.json", "{'eos_token': '<|im_end|>'}");
        Files.writeString(
                folder.resolve("chat_template.jinja"),
                "{% for m in messages %}<|im_start|>{{ m.role }}:{{ m.content }}<|im_end|>{% endfor %}<|im_start|>assistant:");
        Map<String, String> all = new HashMap<>();
        Stream.concat(
                        Stream.of(
                                "discovery.interval=50ms",
                                "routing.silence-timeout=2s",
                                "routing.resume-timeout=3s",
                                "models.theirs.engine=" + engine,
                                "models.theirs.files=" + folder,
                                "models.theirs.api-key=" + FakeWorker.KEY,
                                "models.theirs.stall-timeout=4s",
                                // One role by URL, and one by name.
                                "models.theirs.prefill=http://" + prefill.get(0).id() + "/v1,http://"
                                        + prefill.get(1).id(),
                                "models.theirs.decode=" + decode.get(0).id() + ","
                                        + decode.get(1).id()),
                        Stream.of(settings))
                .forEach(setting -> all.put(setting.split("=")[0], "--baton." + setting));
        all.put("port", "--server.port=0");
        context = SpringApplication.run(FrontendApplication.class, all.values().toArray(String[]::new));
        port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    /** Reloads, as if these settings of the model had been changed in a file. */
    void edit(Map<String, String> changes) {
        var changed = new MapConfigurationPropertySource();
        changes.forEach((name, value) -> changed.put("baton.models.theirs." + name, value));
        var sources = new ArrayList<ConfigurationPropertySource>(List.of(changed));
        ConfigurationPropertySources.get(context.getEnvironment()).forEach(sources::add);
        var edit = new Reloadable.Edit() {
            @Override
            public <T> T bind(Class<T> type) {
                return new Binder(sources)
                        .bindOrCreate(
                                type.getAnnotation(ConfigurationProperties.class)
                                        .value(),
                                type);
            }
        };
        context.getBeansOfType(Reloadable.class)
                .values()
                .forEach(bean -> bean.prepare(edit).run());
    }

    List<W> all() {
        return Stream.concat(prefill.stream(), decode.stream()).toList();
    }

    /** Every worker becomes a new incarnation, with a closed circuit and an empty cache. */
    void restart(Runnable whileDown, int readyAfterwards) {
        all().forEach(FakeWorker::kill);
        until(() ->
                workers().allMatch(worker -> worker.path("reason").asString("").contains("refused")));
        until(() -> context.getBean(Cluster.class).ready().stream().allMatch(Worker::isOwn));
        all().forEach(FakeWorker::heal);
        whileDown.run();
        all().forEach(FakeWorker::listen);
        awaitReady(readyAfterwards);
    }

    void awaitReady(int count) {
        Cluster cluster = context.getBean(Cluster.class);
        until(() -> cluster.ready().stream()
                        .filter(worker -> !worker.isOwn() && worker.trusted())
                        .count()
                == count);
    }

    /** Nothing is open on a worker, or claimed in the frontend. */
    void awaitIdle() {
        until(() -> all().stream().allMatch(worker -> worker.open.get() == 0));
        until(() -> context.getBean(Cluster.class).ready().stream().noneMatch(Worker::hasClaims));
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
    }

    /** Waits for one of these workers to have a request open. */
    W busyOne(List<W> workers) {
        return await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(
                        () -> workers.stream()
                                .filter(worker -> worker.open.get() > 0)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    W other(W worker) {
        List<W> pair = worker.role == Role.PREFILL ? prefill : decode;
        return pair.get(1 - pair.indexOf(worker));
    }

    JsonNode listed(W worker) {
        return workers()
                .filter(entry -> entry.path("url").asString().endsWith(worker.id()))
                .findFirst()
                .orElseThrow();
    }

    HttpResponse<String> get(String path) {
        return client.sendAsync(request(path).build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    HttpResponse<String> post(String path, String fields) {
        return client.sendAsync(request(path, fields), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    JsonNode reply(String path, String fields) {
        HttpResponse<String> response = post(path, fields);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return FakeWorker.json(response.body());
    }

    /** A streamed text completion. */
    Streamed stream(String fields) {
        var streamed = new Streamed();
        streamed.done = client.sendAsync(
                request("/v1/completions", fields + ", 'stream': true, 'stream_options': {'include_usage': true}"),
                HttpResponse.BodyHandlers.fromLineSubscriber(FlowAdapters.toFlowSubscriber(
                        new BaseSubscriber<String>() {
                            @Override
                            protected void hookOnNext(String line) {
                                if (line.contains("{")) {
                                    streamed.events.add(FakeWorker.json(line.substring(line.indexOf('{'))));
                                }
                            }
                        })));
        return streamed;
    }

    @Override
    public void close() {
        all().forEach(FakeWorker::kill);
        context.close();
    }

    private Stream<JsonNode> workers() {
        return FakeWorker.json(get("/v1/cluster").body())
                .path("workers")
                .valueStream()
                .filter(worker -> worker.path("model").asString("").equals("theirs"));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(PATIENCE);
    }

    /** The fields have single quotes for double ones. */
    private HttpRequest request(String path, String fields) {
        String body = fields.contains("'model'") ? "{" + fields + "}" : "{'model': 'theirs', " + fields + "}";
        return request(path)
                .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build();
    }
}
