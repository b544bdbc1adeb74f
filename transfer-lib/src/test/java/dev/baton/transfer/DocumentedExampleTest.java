package dev.baton.transfer;

import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Suite;
import dev.baton.transfer.contract.PeerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocumentedExampleTest {
    private static final Pattern EXAMPLE =
            Pattern.compile("```java\n(import .*?)```\\s+It prints `(.*?)`", Pattern.DOTALL);

    @Test
    void eachExampleCompilesAndPrintsWhatThePageSaysWithoutTheToolsLibraries(@TempDir Path folder) throws IOException {
        var examples = EXAMPLE.matcher(Files.readString(Suite.projectRoot().resolve("docs/transports.md")))
                .results()
                .toList();
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("picocli") && !entry.contains("slf4j-simple"))
                .collect(Collectors.joining(File.pathSeparator));

        assertThat(examples).hasSize(2);
        for (var example : examples) {
            Path source = Files.writeString(folder.resolve("Example.java"), example.group(1));
            Path output = folder.resolve("output");
            Process run = new ProcessBuilder(PeerProcess.java(List.of("-cp", classPath), source.toString()))
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                assertThat(result(run.onExit()).exitValue())
                        .as(Files.readString(output))
                        .isZero();
                assertThat(Files.readAllLines(output)).contains(example.group(2));
            } finally {
                run.destroyForcibly();
            }
        }
    }
}
