package dev.baton.system.stack;

import static org.awaitility.Awaitility.await;

import dev.baton.testing.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** One of the built jars as a process. Its output goes to {@code target/service-logs}. */
public final class Service implements AutoCloseable {
    public static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Below the range of outgoing connections, so that a port is still free when its service starts again. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(10_000 + new Random().nextInt(9_000));

    private final String role;
    private final int port = freePort();
    private final int transferPort = freePort();
    private final Map<String, String> environment;
    private final List<String> arguments;
    private final Path log;
    private volatile Process process;

    /** Starts {@code prefill}, {@code decode} or {@code frontend}, and does not wait for it. */
    public Service(String role, Map<String, String> environment, List<String> arguments) {
        this.role = role;
        this.environment = Map.copyOf(environment);
        this.arguments = List.copyOf(arguments);
        log = Suite.projectRoot().resolve("system-tests/target/service-logs/" + id() + ".log");
        log.toFile().delete();
        start();
    }

    public static int freePort() {
        while (true) {
            try (var probe = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                // Try the next.
            }
        }
    }

    /** Starts it, or starts it again on the same ports. An argument here replaces an earlier one of the same name. */
    public void start(String... moreArguments) {
        var all = new ArrayList<>(
                role.equals("frontend")
                        ? List.of("--server.port=" + port)
                        : List.of(
                                "--baton.worker.id=" + id(),
                                "--baton.worker.port=" + port,
                                "--baton.worker.transfer-port=" + transferPort));
        for (List<String> layer : List.of(arguments, List.of(moreArguments))) {
            for (String argument : layer) {
                all.removeIf(earlier -> earlier.split("=")[0].equals(argument.split("=")[0]));
                all.add(argument);
            }
        }
        all.addAll(0, List.of(Suite.projectRoot().resolve("scripts/baton").toString(), role));
        var builder = new ProcessBuilder(all)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("BATON_") && !name.equals("BATON_CACHE"));
        builder.environment().putAll(environment);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().merge("JAVA_OPTS", "-XX:TieredStopAtLevel=1", (given, quick) -> quick + " " + given);
        try {
            Files.createDirectories(log.getParent());
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    public String id() {
        return role + "-" + port;
    }

    public String role() {
        return role;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public int port() {
        return port;
    }

    public int transferPort() {
        return transferPort;
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void awaitHealthy() {
        var client = new Client(url());
        await().atMost(PATIENCE).until(() -> !isAlive() || client.answers("/health", 200));
        if (!isAlive()) {
            throw new AssertionError(id() + " ended:\n" + log());
        }
    }

    /** Returns the exit status. */
    public int awaitExit() {
        await().atMost(PATIENCE).until(() -> !isAlive());
        return process.exitValue();
    }

    /** SIGTERM, without waiting. */
    public void terminate() {
        process.destroy();
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    private void signal(String name) {
        try {
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }
}
