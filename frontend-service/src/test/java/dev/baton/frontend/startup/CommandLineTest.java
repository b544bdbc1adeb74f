package dev.baton.frontend.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Suite;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code scripts/baton} refuses before it starts Java. */
class CommandLineTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --baton.api.keys secret            | --baton.api.keys
            baton.api.keys=secret              | baton.api.keys
            --server.port=0 --keys=a.secret    | --keys
            """)
    void anArgumentThatSpringWouldPassOverIsRefusedWithoutItsValue(String arguments, String named) throws Exception {
        var command = new ArrayList<>(
                List.of(Suite.projectRoot().resolve("scripts/baton").toString(), "frontend"));
        command.addAll(List.of(arguments.split(" ")));
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        // So that a script which let the argument pass would end all the same.
        builder.environment().put("JAVA_HOME", "/nowhere");

        Process process = builder.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .contains("'" + named + "' is not a setting")
                .doesNotContain("secret");
        assertThat(process.waitFor()).isNotZero();
    }
}
