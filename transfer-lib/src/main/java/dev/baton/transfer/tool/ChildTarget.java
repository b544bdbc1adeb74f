package dev.baton.transfer.tool;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.lifetime.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A benchmark's passive side in a second process on this machine. It ends when this one does, however that happens. */
final class ChildTarget implements AutoCloseable {
    /** Starts the line on which a listening benchmark gives its address. */
    static final String LISTENING = "Listening at ";

    private static final long EXIT_SECONDS = 10;

    private final Process process;

    ChildTarget(List<String> options) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.matches("-D.*|-XX:[+-].*|-XX:Tiered.*|--enable-native-access.*"))
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), TransferTool.class.getName()));
        command.addAll(List.of("bench", "--listen", "--until-input-ends"));
        command.addAll(options);
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    String awaitAddress() throws IOException {
        BufferedReader lines = process.inputReader(StandardCharsets.UTF_8);
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith(LISTENING)) {
                // A native library may go on printing, and would block on a full pipe.
                Threads.create("bench-output", () -> lines.lines().forEach(System.err::println))
                        .start();
                return line.substring(LISTENING.length());
            }
            System.err.println(line);
        }
        throw new TransferException(Kind.UNAVAILABLE, "The second process ended before it listened");
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        if (process.onExit()
                .completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS)
                .join()
                .isAlive()) {
            process.destroyForcibly();
        }
    }
}
