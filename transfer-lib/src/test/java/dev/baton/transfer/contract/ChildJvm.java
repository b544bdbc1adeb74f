package dev.baton.transfer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a main class in a JVM of its own, for what a process settles once: its libraries and its real environment. */
public final class ChildJvm {
    private static final long CEILING_MINUTES = 10;

    private ChildJvm() {}

    /** Returns all that it printed, after checking its exit status. */
    public static String run(int status, Map<String, String> environment, Class<?> main, String... arguments)
            throws IOException, InterruptedException {
        var command = new ArrayList<>(PeerProcess.java(List.of(), main.getName()));
        command.addAll(List.of(arguments));
        Path log = Files.createTempFile("child", ".log");
        var builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        Process child = builder.start();
        try {
            boolean ended = child.waitFor(CEILING_MINUTES, TimeUnit.MINUTES);
            String output = Files.readString(log);
            System.out.println(output);
            assertThat(ended ? child.exitValue() : null).as("%s", output).isEqualTo(status);
            return output;
        } finally {
            child.descendants().forEach(ProcessHandle::destroyForcibly);
            child.destroyForcibly();
            Files.delete(log);
        }
    }
}
