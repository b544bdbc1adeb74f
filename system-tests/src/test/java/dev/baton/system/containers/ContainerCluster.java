package dev.baton.system.containers;

import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ContainerNetwork;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import tools.jackson.databind.JsonNode;

/** A frontend container that finds worker containers by DNS alone. A worker's id starts with its role. */
final class ContainerCluster implements AutoCloseable {
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "JAVA_OPTS", "-XX:TieredStopAtLevel=1",
            "BATON_CLUSTER_TOKEN", "a token for tests",
            "BATON_DISCOVERY_DNS", "prefill:8100,decode:8200",
            "BATON_ROUTING_POLICY", "round-robin",
            "BATON_MODEL", "synthetic:tiny",
            "BATON_MODEL_NAME", "tiny",
            "BATON_ENGINE_THREADS", "1",
            // So that a long answer lasts, and is the same to the bit.
            "BATON_ENGINE_SPECULATION", "off",
            // So that the same prompt is computed, and handed over, every time.
            "BATON_CACHE_SIZE", "0");

    private final DockerClient docker = DockerClientFactory.instance().client();
    private final Network network = Network.newNetwork();
    private final Map<String, GenericContainer<?>> workers = new HashMap<>();
    private final GenericContainer<?> frontend = member("baton-frontend", "frontend");

    void startFrontend() {
        Images.serving(frontend, 8000, "/actuator/health/liveness");
        frontend.start();
    }

    Client client() {
        return new Client(Images.url(frontend));
    }

    /** Starts it, unless it runs already, and does not wait for it. */
    void add(String id, Consumer<GenericContainer<?>> adjustment) {
        workers.computeIfAbsent(id, unused -> {
            GenericContainer<?> worker = member("baton-worker-cpu", id)
                    .withCommand(role(id), "--baton.worker.id=" + id)
                    .withNetworkAliases(role(id));
            adjustment.accept(worker);
            worker.start();
            return worker;
        });
    }

    void add(String id) {
        add(id, worker -> {});
    }

    /** Waits until {@code /v1/cluster} has a worker with this value in this field, and returns it. */
    JsonNode awaitWorker(String field, String value) {
        return await().atMost(Service.PATIENCE)
                .until(
                        () -> statuses().stream()
                                .filter(status ->
                                        status.path(field).asString("").equals(value))
                                .toList(),
                        found -> !found.isEmpty())
                .get(0);
    }

    List<JsonNode> statuses() {
        return client().get("/v1/cluster").ok().path("workers").valueStream().toList();
    }

    String log(String id) {
        return workers.get(id).getLogs();
    }

    /** With SIGKILL. */
    void kill(String id) {
        workers.remove(id).stop();
    }

    void whilePaused(String id, Runnable action) {
        String container = workers.get(id).getContainerId();
        docker.pauseContainerCmd(container).exec();
        try {
            action.run();
        } finally {
            docker.unpauseContainerCmd(container).exec();
        }
    }

    /** Its packets vanish meanwhile: no peer is told. */
    void whileCutOff(String id, Runnable action) {
        String container = workers.get(id).getContainerId();
        docker.disconnectFromNetworkCmd()
                .withNetworkId(network.getId())
                .withContainerId(container)
                .exec();
        try {
            action.run();
        } finally {
            docker.connectToNetworkCmd()
                    .withNetworkId(network.getId())
                    .withContainerId(container)
                    .withContainerNetwork(new ContainerNetwork().withAliases(role(id)))
                    .exec();
        }
    }

    private GenericContainer<?> member(String image, String name) {
        return Images.container(image, name).withNetwork(network).withEnv(ENVIRONMENT);
    }

    private static String role(String id) {
        return id.split("-")[0];
    }

    @Override
    public void close() {
        frontend.stop();
        workers.values().forEach(GenericContainer::stop);
        network.close();
    }
}
