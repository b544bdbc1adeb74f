package dev.baton.frontend;

import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.frontend.routing.Caller;
import dev.baton.frontend.routing.Embedding;
import dev.baton.frontend.routing.EmbeddingRequest;
import dev.baton.frontend.routing.Generation;
import dev.baton.frontend.routing.GenerationEvent;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Report;
import dev.baton.frontend.routing.Router;
import dev.baton.frontend.routing.Tokenizer;
import dev.baton.protocol.Sampling;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Flux;

/** Stub workers and the routing beans, with no web server. Every test ends with nothing open or claimed. */
public final class Bench implements AfterEachCallback {
    public static final Duration PATIENCE = Duration.ofSeconds(60);
    public static final Sampling SAMPLING = new Sampling(1, 0, 1, 0, 7, 0, 0, 1, Map.of(), 0, false, null, null);
    public static final String SHORT = "Hi";
    public static final String LONG = "0123456789".repeat(100);
    public static final String QUICK_SILENCE = "routing.silence-timeout=2s";

    public final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<StubWorker> workers = new ArrayList<>();
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    @ConfigurationPropertiesScan({
        "dev.baton.frontend.cluster",
        "dev.baton.frontend.placement",
        "dev.baton.frontend.routing",
        "dev.baton.frontend.engines"
    })
    static final class Settings {}

    public StubWorker decode(String id) {
        return add(StubWorker.decode(id));
    }

    public StubWorker prefill(String id) {
        return add(StubWorker.prefill(id));
    }

    public StubWorker add(StubWorker worker) {
        workers.add(worker);
        return worker;
    }

    /** Each setting is {@code name=value}, under {@code baton.}. Returns once all workers are ready. */
    public void start(String... settings) {
        Map<String, Object> values = new HashMap<>();
        values.put(
                "baton.discovery.urls",
                String.join(",", workers.stream().map(StubWorker::url).toList()));
        values.put("baton.discovery.interval", "50ms");
        values.put("baton.routing.silence-timeout", "30s");
        for (String setting : settings) {
            values.put("baton." + setting.split("=")[0], setting.split("=")[1]);
        }
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", values));
        context.registerBean(MeterRegistry.class, () -> meters);
        context.registerBean(ObservationRegistry.class, () -> ObservationRegistry.NOOP);
        context.register(Settings.class, ApplicationAvailabilityBean.class);
        context.scan(
                Settings.class.getAnnotation(ConfigurationPropertiesScan.class).value());
        context.refresh();
        until(() -> cluster().ready().size() == workers.size());
    }

    public Cluster cluster() {
        return context.getBean(Cluster.class);
    }

    public Tokenizer tokenizer() {
        return context.getBean(Tokenizer.class);
    }

    public Generation generate(GenerationRequest request) {
        return context.getBean(Router.class).generate(request);
    }

    public Flux<Embedding> embed(List<int[]> inputs) {
        return context.getBean(Router.class)
                .embed(new EmbeddingRequest(cluster().model(null), inputs, new Caller("request-1", null, 0)));
    }

    public Generation generate(String prompt) {
        return generate(prompt, 1000, 1, null);
    }

    public Generation generate(String prompt, int maxTokens, int choices, RemotePrefill mode) {
        return generate(new GenerationRequest(
                cluster().model(null),
                List.of(StubWorker.ids(prompt)),
                maxTokens,
                SAMPLING,
                null,
                mode,
                new Caller("request-1", null, 0),
                choices,
                false,
                false));
    }

    /** Runs it to its end. */
    public Report serve(String prompt) {
        Generation generation = generate(prompt);
        events(generation);
        return generation.report();
    }

    public double count(String name, String... tags) {
        return meters.get(name).tags(tags).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }

    public Worker known(StubWorker stub) {
        return cluster().ready().stream()
                .filter(worker -> worker.id().equals(stub.id))
                .findFirst()
                .orElseThrow();
    }

    public boolean circuitIsOpen(StubWorker stub) {
        Worker.Claim claim = known(stub).claim();
        if (claim != null) {
            claim.release();
        }
        return claim == null;
    }

    /** Starts it, and returns at once. */
    public static CompletableFuture<List<GenerationEvent>> begin(Generation generation) {
        return generation.events().collectList().toFuture();
    }

    /** Waits until the frontend has seen what the test last changed on this worker. */
    public static void polled(StubWorker worker) {
        int before = worker.polls.get();
        until(() -> worker.polls.get() >= before + 3);
    }

    public static List<GenerationEvent> events(Generation generation) {
        return generation.events().collectList().block(PATIENCE);
    }

    public static ClusterException failure(Generation generation) {
        return catchThrowableOfType(ClusterException.class, () -> events(generation));
    }

    public static String text(List<GenerationEvent> events, int choice) {
        return StubWorker.text(events.stream()
                .filter(event -> event instanceof GenerationEvent.Token token && token.choice() == choice)
                .mapToInt(event -> ((GenerationEvent.Token) event).token().id())
                .toArray());
    }

    public static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
    }

    @Override
    public void afterEach(ExtensionContext test) {
        try {
            until(() -> meters.get("baton.open.requests").gauge().value() == 0);
            until(() -> workers.stream().allMatch(worker -> worker.openStreams.get() == 0));
            until(() -> cluster().ready().stream().allMatch(Bench::unclaimed));
        } finally {
            context.close();
            workers.forEach(StubWorker::close);
        }
    }

    private static boolean unclaimed(Worker worker) {
        var load = worker.status().load();
        return worker.requests() == load.running() + load.waiting()
                && worker.pendingPromptTokens() == load.pendingPromptTokens();
    }
}
