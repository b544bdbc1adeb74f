package dev.baton.system.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A script or program as a user runs it, in the root of the checkout. Closing it kills whatever it still runs. */
public final class Command implements AutoCloseable {
    private final Process process;
    private final Path log;

    private Command(Map<String, String> environment, List<String> words) {
        var builder = new ProcessBuilder(words).directory(Suite.projectRoot().toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("BATON_") && !name.equals("BATON_CACHE"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().putAll(environment);
        try {
            Path logs = Files.createDirectories(Suite.projectRoot().resolve("system-tests/target/service-logs"));
            log = Files.createTempFile(logs, Path.of(words.get(0)).getFileName() + "-", ".log");
            process = builder.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An array among the words stands for its elements. */
    public static Command start(Map<String, String> environment, Object... words) {
        return new Command(environment, flatten(words).toList());
    }

    private static Stream<String> flatten(Object word) {
        return word instanceof Object[] array ? Stream.of(array).flatMap(Command::flatten) : Stream.of(word.toString());
    }

    public static Command start(Object... words) {
        return start(Map.of(), words);
    }

    /** One of the programs that {@code scripts/test-deps/kubernetes.sh} installs. */
    public static Path tool(String name) {
        Map<String, String> environment = System.getenv();
        String caches = environment.getOrDefault("XDG_CACHE_HOME", environment.get("HOME") + "/.cache");
        Path tool = Path.of(environment.getOrDefault("BATON_CACHE", caches + "/baton"), "kubernetes/bin", name);
        Suite.require(Files.isExecutable(tool), name + " is not installed: run scripts/test-deps/kubernetes.sh");
        return tool;
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Command awaitOutput(String text) {
        await().atMost(Service.PATIENCE).until(() -> !process.isAlive() || output().contains(text));
        assertThat(output()).contains(text);
        return this;
    }

    /** Waits for the end. */
    public int status() {
        try {
            await().atMost(Service.PATIENCE).until(() -> !process.isAlive());
            return process.exitValue();
        } finally {
            close();
        }
    }

    /** Waits for status 0, and returns the output. */
    public String succeeds() {
        assertThat(status()).as(this::output).isZero();
        return output();
    }

    /** Waits for any other status, and returns the output. */
    public String fails() {
        assertThat(status()).as(this::output).isNotZero();
        return output();
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
