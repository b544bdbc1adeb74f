package dev.baton.system.containers;

import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Volume;
import dev.baton.engine.Llama;
import dev.baton.system.deploy.Command;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;

/** The project's own Dockerfiles, built once on a base made from this machine, whose llama.cpp the workers mount. */
final class Images {
    static final String TAG = "test";

    private static final String BASE = "baton-base:" + TAG;

    private static String llamaHome;

    private Images() {}

    static synchronized void build() {
        if (llamaHome != null) {
            return;
        }
        Suite.require(
                System.getProperty("os.name").equals("Linux"), "the base image is made of a Linux machine's files");
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        Suite.require(
                Files.exists(Path.of("/usr/sbin/setcap")) || Files.exists(Path.of("/sbin/setcap")),
                "setcap is not installed (Debian's libcap2-bin)");
        Suite.requireProgram("docker");
        Suite.require(DockerClientFactory.instance().isDockerAvailable(), "no Docker engine answers");
        String home = Command.start("scripts/install-llama.sh").succeeds().strip();
        Command.start(Map.of("LLAMA_HOME", home), "scripts/lab/base-image.sh", BASE)
                .succeeds();
        String options = "--tag %s --build-arg BASE=%s --build-arg PACKAGES= --build-arg LLAMA_TAG=";
        Command.start(
                        Map.of("BATON_SKIP_BUILD", "1"),
                        "docker/build.sh",
                        options.formatted(TAG, BASE).split(" "))
                .succeeds();
        llamaHome = home;
    }

    static String llamaHome() {
        return llamaHome;
    }

    /** Not yet started. Its output goes to the test's own, behind the name. */
    static GenericContainer<?> container(String image, String name) {
        GenericContainer<?> container = new GenericContainer<>(image + ":" + TAG);
        if (image.contains("worker")) {
            container.getBinds().add(new Bind(llamaHome, new Volume("/opt/llama"), AccessMode.ro));
        }
        return container.withLogConsumer(frame -> System.out.print(name + " | " + frame.getUtf8String()));
    }

    /** Publishes the port, and makes {@code start} wait until the path answers 200 or the container ends. */
    static void serving(GenericContainer<?> container, int port, String path) {
        container.withExposedPorts(port).waitingFor(new AbstractWaitStrategy() {
            @Override
            protected void waitUntilReady() {
                await().atMost(Service.PATIENCE)
                        .pollInterval(Duration.ofMillis(500))
                        .failFast("the container has ended", () -> !container.isRunning())
                        .until(() -> new Client(url(container)).answers(path, 200));
            }
        });
    }

    static String url(GenericContainer<?> container) {
        return "http://" + container.getHost() + ":" + container.getFirstMappedPort();
    }
}
