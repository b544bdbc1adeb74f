package dev.baton.system.stack;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.engine.Llama;
import dev.baton.testing.Suite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A frontend and its workers as real processes: by default one of each role, on {@code synthetic:tiny}. */
public final class Stack implements AutoCloseable {
    public static final String TOKEN = "a token for tests";

    private static Stack shared;

    private final List<Service> workers;
    private final Service frontend;

    private Stack(List<Service> workers, Service frontend) {
        this.workers = workers;
        this.frontend = frontend;
    }

    /** The default stack, started once for all tests. Leave it as you found it, and do not close it. */
    public static synchronized Stack shared() {
        if (shared == null) {
            shared = builder().start();
        }
        return shared;
    }

    public static Builder builder() {
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        return new Builder();
    }

    public Service frontend() {
        return frontend;
    }

    public String url() {
        return frontend.url();
    }

    public Client client() {
        return new Client(url());
    }

    public List<Service> workers() {
        return workers;
    }

    public List<Service> workers(String role) {
        return workers.stream().filter(worker -> worker.role().equals(role)).toList();
    }

    public Service worker(String id) {
        return workers.stream()
                .filter(worker -> worker.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** That worker's entry in {@code /v1/cluster}. */
    public JsonNode status(Service worker) {
        return statuses().stream()
                .filter(status -> status.path("url").asString().equals(worker.url()))
                .findFirst()
                .orElseThrow();
    }

    public List<JsonNode> statuses() {
        return client().get("/v1/cluster").ok().path("workers").valueStream().toList();
    }

    /** Waits until the frontend sees every worker ready, with no KV in use. */
    public void awaitIdle() {
        await().atMost(Service.PATIENCE)
                .untilAsserted(() -> assertThat(statuses())
                        .hasSameSizeAs(workers)
                        .allSatisfy(status -> {
                            assertThat(status.path("state").asString()).isEqualTo("ready");
                            assertThat(status.path("kv_tokens_in_use").asInt(-1))
                                    .isZero();
                        }));
    }

    @Override
    public void close() {
        frontend.close();
        workers.forEach(Service::close);
    }

    /** Arguments are Spring's, as in {@code --baton.transfer.transport=tcp}; a later one replaces an earlier. */
    public static final class Builder {
        private final Map<String, String> environment = new HashMap<>(Map.of("BATON_CLUSTER_TOKEN", TOKEN));
        private final List<String> workerArguments = new ArrayList<>(List.of(
                "--baton.model=synthetic:tiny",
                "--baton.engine.threads=1",
                "--baton.worker.lend-cores=false",
                "--baton.engine.speculation=off"));
        private final List<String> frontendArguments = new ArrayList<>();
        private final List<Map.Entry<String, List<String>>> chosen = new ArrayList<>();

        /** For every service. */
        public Builder environment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        public Builder everyWorker(String... arguments) {
            workerArguments.addAll(List.of(arguments));
            return this;
        }

        /** As in production. A batch's threads, and so its rounding, then depend on what else runs on this host. */
        public Builder lendCores() {
            return everyWorker("--baton.worker.lend-cores=true");
        }

        public Builder frontend(String... arguments) {
            frontendArguments.addAll(List.of(arguments));
            return this;
        }

        /** Adds a worker. Once this is called, only the workers so added are started. */
        public Builder worker(String role, String... arguments) {
            chosen.add(Map.entry(role, List.of(arguments)));
            return this;
        }

        /** Starts one worker alone, without waiting for it. */
        public Service startWorker(String role, String... arguments) {
            return new Service(
                    role,
                    environment,
                    Stream.concat(workerArguments.stream(), Stream.of(arguments))
                            .toList());
        }

        /** Returns once the stack is healthy. */
        public Stack start() {
            if (chosen.isEmpty()) {
                worker("prefill").worker("decode");
            }
            List<Service> workers = chosen.stream()
                    .map(worker ->
                            startWorker(worker.getKey(), worker.getValue().toArray(String[]::new)))
                    .toList();
            var arguments = new ArrayList<>(List.of(
                    "--baton.discovery.urls="
                            + workers.stream().map(Service::url).collect(joining(",")),
                    "--baton.discovery.min-workers=" + workers.size()));
            arguments.addAll(frontendArguments);
            var stack = new Stack(workers, new Service("frontend", environment, arguments));
            try {
                workers.forEach(Service::awaitHealthy);
                stack.frontend.awaitHealthy();
                return stack;
            } catch (RuntimeException | AssertionError e) {
                stack.close();
                throw e;
            }
        }
    }
}
