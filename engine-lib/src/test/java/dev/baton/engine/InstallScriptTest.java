package dev.baton.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs install-llama.sh with stand-ins for the tools that would fetch or compile. */
class InstallScriptTest {
    private record Result(int status, String out, String errors) {}

    @TempDir
    Path folder;

    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void putOnlyHarmlessToolsOnThePath() throws IOException {
        Path bin = Files.createDirectory(folder.resolve("bin"));
        for (String tool : "bash mkdir ln readlink rm rmdir sleep tail uname getconf touch".split(" ")) {
            Path real = Path.of("/usr/bin", tool);
            Files.createSymbolicLink(bin.resolve(tool), Files.exists(real) ? real : Path.of("/bin", tool));
        }
        environment.putAll(Map.of(
                "PATH",
                bin.toString(),
                "BATON_CACHE",
                folder.resolve("my cache").toString()));
    }

    @Test
    void takesLlamaHomeIfItHoldsTheLibraryAndOtherwiseSaysSo() throws Exception {
        environment.put("LLAMA_HOME", folder.toString());
        assertThat(finish(start()).errors()).contains("holds no shared libllama");
        Files.createFile(folder.resolve("libllama.v0.9.0.so"));
        assertThat(finish(start())).isEqualTo(new Result(0, folder.toString(), ""));
    }

    @Test
    void withNoToolsItSaysWhatToInstall() throws Exception {
        Result result = finish(start());
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.errors()).contains("cmake", "micromamba", "LLAMA_HOME");
    }

    @Test
    void buildsTheTagWithCudaWhereThereIsACompilerForIt() throws Exception {
        tool("git", "");
        tool("c++", "");
        tool("nvcc", "");
        tool(
                "cmake",
                "mkdir -p \"$BATON_CACHE/llama/v0.9.0/lib\"; touch \"$BATON_CACHE/llama/v0.9.0/lib/libllama.so\"");
        assertInstalled(finish(start()));
        assertThat(calls("git")).anyMatch(call -> call.startsWith("clone --depth 1 --branch v0.9.0"));
        assertThat(calls("cmake").get(0)).contains("-DGGML_CUDA=ON", "-DGGML_NATIVE=ON", "-DBUILD_SHARED_LIBS=ON");
    }

    @Test
    void whenUpstreamHangsTwoRunsAtOnceInstallFromCondaOnce() throws Exception {
        tool("git", "exec sleep 3600");
        tool("c++", "");
        tool("cmake", "");
        tool("conda", "mkdir -p \"$4/lib\"; touch \"$4/lib/libllama.so\"");
        for (Process run : List.of(start(), start())) {
            assertInstalled(finish(run));
        }
        assertThat(calls("conda")).singleElement().asString().contains("llama.cpp=9222");
    }

    @Test
    void theLockOfARunThatWasKilledIsTakenOver() throws Exception {
        tool("mamba", "mkdir -p \"$4/lib\"; kill -9 $PPID");
        assertThat(finish(start()).status()).isNotZero();
        tool("mamba", "mkdir -p \"$4/lib\"; touch \"$4/lib/libllama.so\"");
        assertInstalled(finish(start()));
    }

    @Test
    void aCacheThatTakesNoLockIsReportedAndNotWaitedFor() throws Exception {
        Files.delete(folder.resolve("bin/ln"));
        tool("ln", "exit 1");
        Result result = finish(start());
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.errors()).contains("BATON_CACHE").doesNotContain("waiting");
    }

    private static void assertInstalled(Result result) {
        assertThat(result.status()).as(result.errors()).isZero();
        assertThat(LlamaHome.library(Path.of(result.out()))).isPresent();
    }

    private void tool(String name, String body) throws IOException {
        Path file = folder.resolve("bin").resolve(name);
        Files.writeString(file, "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n" + body + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
    }

    private List<String> calls(String tool) throws IOException {
        return Files.readAllLines(folder.resolve("bin").resolve(tool + ".calls"));
    }

    private Process start() throws IOException {
        var command = new ProcessBuilder(
                Suite.projectRoot().resolve("scripts/install-llama.sh").toString());
        command.environment().clear();
        command.environment().putAll(environment);
        return command.start();
    }

    private static Result finish(Process process) throws Exception {
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            return new Result(
                    process.exitValue(),
                    new String(process.getInputStream().readAllBytes(), UTF_8).strip(),
                    new String(process.getErrorStream().readAllBytes(), UTF_8));
        } finally {
            process.destroyForcibly();
        }
    }
}
