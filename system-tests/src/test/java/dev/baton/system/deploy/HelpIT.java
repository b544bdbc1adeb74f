package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.WorkerApi;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code baton ROLE --help} and {@code --version}, from a folder that has no means to install llama.cpp. */
class HelpIT {
    @TempDir
    Path home;

    private Path baton;

    @BeforeEach
    void copyTheCommand() throws IOException {
        baton = Files.createDirectory(home.resolve("bin")).resolve("baton");
        Files.copy(Suite.projectRoot().resolve("scripts/baton"), baton);
    }

    @ParameterizedTest
    @CsvSource({"frontend, --baton.routing.policy", "prefill, (default: 8100)", "decode, (default: 8200)"})
    void listsTheRolesSettings(String role, String listed) throws IOException {
        Path jar = jarOf(role);
        Files.createSymbolicLink(Files.createDirectory(home.resolve("lib")).resolve(jar.getFileName()), jar);

        assertThat(help(role)).contains("Usage: baton", listed);
    }

    @Test
    void worksOnAJarThatIsUnpackedAsInTheImages() throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Command.start(java, "-Djarmode=tools", "-jar", jarOf("decode"), "extract", "--destination", home.resolve("lib"))
                .succeeds();

        assertThat(help("decode")).contains("--baton.engine.kv-type");
        Files.move(home.resolve("lib/decode-service.jar"), home.resolve("lib/prefill-service.jar"));
        assertThat(Command.start(baton, "--version").succeeds()).contains(System.getProperty("baton.version"));
    }

    /** A worker's image has no other jar. */
    @Test
    void theVersionIsThatOfTheJar() throws IOException {
        Path jar = jarOf("prefill");
        Files.createSymbolicLink(Files.createDirectory(home.resolve("lib")).resolve(jar.getFileName()), jar);

        assertThat(Command.start(Map.of("LLAMA_HOME", ""), baton, "--version").succeeds())
                .contains("baton %s (protocol version %d)"
                        .formatted(System.getProperty("baton.version"), WorkerApi.VERSION));
    }

    private String help(String role) {
        return Command.start(Map.of("LLAMA_HOME", ""), baton, role, "--help").succeeds();
    }

    private static Path jarOf(String role) {
        return Suite.projectRoot().resolve("%1$s-service/target/%1$s-service.jar".formatted(role));
    }
}
