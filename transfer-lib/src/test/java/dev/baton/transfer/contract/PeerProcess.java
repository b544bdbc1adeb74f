package dev.baton.transfer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.engine.RegionDescriptor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** An engine in a second JVM on loopback, which a test can question, freeze and kill. */
public final class PeerProcess implements AutoCloseable {
    public static final String TOKEN = "the test cluster's token";

    private final Process process;
    private final PrintWriter commands;
    private final BufferedReader answers;

    /** The environment is added to this process's own. Port 0 takes any. */
    public PeerProcess(String transport, int port, Map<String, String> environment, List<String> jvmOptions) {
        var builder = new ProcessBuilder(java(jvmOptions, PeerMain.class.getName(), transport, Integer.toString(port)));
        builder.environment().putAll(environment);
        try {
            process = builder.redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        commands = new PrintWriter(process.outputWriter(StandardCharsets.UTF_8), true);
        answers = process.inputReader(StandardCharsets.UTF_8);
    }

    /** The command for a quick-starting JVM on this class path. A later {@code -cp} among the options wins. */
    public static List<String> java(List<String> jvmOptions, String... mainAndArguments) {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.addAll(List.of(mainAndArguments));
        return command;
    }

    /** Returns the address. A notification that holds a region's id is answered with that region's checksum. */
    public String listen() {
        return ask("listen");
    }

    /** Returns the address of a block listener that notes each block and closes it. */
    public String listenForBlocks(long slotBytes, int slots) {
        return ask("listen-for-blocks " + slotBytes + " " + slots);
    }

    public RegionDescriptor allocate(long size, MemoryKind kind) {
        return RegionDescriptor.fromBytes(HexFormat.of().parseHex(ask("allocate " + size + " " + kind)));
    }

    /** Registers part of a GPU region as a region of its own. Close it before the whole. */
    public RegionDescriptor registerPart(RegionDescriptor whole, long offset, long size) {
        String answer = ask("register-part " + whole.id() + " " + offset + " " + size);
        return RegionDescriptor.fromBytes(HexFormat.of().parseHex(answer));
    }

    /** Has the peer connect, read the region's first byte, and stay connected. */
    public void open(String address, RegionDescriptor region) {
        ask("open 1 " + address + " " + HexFormat.of().formatHex(region.toBytes()));
    }

    /** Fills the region with {@link Bytes#random}. */
    public void fill(RegionDescriptor region, long seed) {
        ask("fill " + region.id() + " " + seed);
    }

    public long checksum(RegionDescriptor region) {
        return Long.parseLong(ask("checksum " + region.id()));
    }

    public void closeRegion(RegionDescriptor region) {
        ask("close " + region.id());
    }

    /** Waits for this many blocks, and gives each as {@code NUMBER:CHECKSUM:TRANSPORT}, in order of arrival. */
    public List<String> takeBlocks(int count) {
        var blocks = new ArrayList<String>();
        Waits.eventually().until(() -> {
            String taken = ask("take-blocks");
            blocks.addAll(taken.isEmpty() ? List.of() : List.of(taken.split(" ")));
            return blocks.size() >= count;
        });
        return blocks;
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    public void kill() {
        Waits.result(process.destroyForcibly().onExit());
    }

    /** Unless it was killed, the peer must shut down cleanly. */
    @Override
    public void close() {
        boolean alive = process.isAlive();
        commands.close();
        try {
            if (alive) {
                assertThat(Waits.result(process.onExit()).exitValue())
                        .as("the peer's exit status")
                        .isZero();
            }
        } finally {
            process.destroyForcibly();
        }
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertThat(Waits.result(kill.onExit()).exitValue())
                    .as(this::lastWords)
                    .isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String lastWords() {
        return process.isAlive()
                ? "the peer lives"
                : "the peer ended with " + process.exitValue() + " after "
                        + answers.lines().toList();
    }

    private String ask(String command) {
        commands.println(command);
        var answered = new CompletableFuture<Void>();
        answered.orTimeout(Waits.CEILING.toSeconds(), TimeUnit.SECONDS).exceptionally(late -> {
            process.destroyForcibly();
            return null;
        });
        try {
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                if (line.startsWith(PeerMain.ANSWER)) {
                    return line.substring(PeerMain.ANSWER.length());
                }
                System.err.println("[peer] " + line);
            }
            throw new AssertionError("The peer ended, or hung, without answering '" + command + "'");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            answered.complete(null);
        }
    }
}
