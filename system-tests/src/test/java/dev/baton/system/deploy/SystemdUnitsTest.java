package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.settings.Catalogue;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.convert.DurationStyle;

/** The archive's systemd units. */
class SystemdUnitsTest {
    /** For the last events, the disk tier's writes and the JVM's exit. */
    private static final Duration AFTER_THE_DRAIN = Duration.ofSeconds(10);

    @Test
    void systemdFindsNoFault(@TempDir Path folder) throws IOException {
        Suite.requireProgram("systemd-analyze");
        var units = new ArrayList<Path>();
        for (String role : Catalogue.ROLES) {
            // It checks that the command exists.
            String text = unit(role).replace("/opt/baton/bin/baton", "/bin/sh");
            units.add(Files.writeString(folder.resolve("baton-" + role + ".service"), text));
        }

        // An unknown key or a bad value is only a warning, and the machine's own units may have some.
        assertThat(Command.start("systemd-analyze", "verify", units.toArray()).succeeds())
                .doesNotContain("baton-");
    }

    @ParameterizedTest
    @CsvSource({
        "frontend, spring.lifecycle.timeout-per-shutdown-phase",
        "prefill, baton.worker.drain-timeout",
        "decode, baton.worker.drain-timeout"
    })
    void aServiceIsNotKilledWhileItDrains(String role, String setting) throws IOException {
        Duration drain = Catalogue.load().settings().stream()
                .filter(each -> each.name().equals(setting))
                .map(each -> DurationStyle.detectAndParse(each.defaultValue()))
                .findFirst()
                .orElseThrow();
        long seconds = Long.parseLong(unit(role).replaceFirst("(?s).*\nTimeoutStopSec=(\\d+)\n.*", "$1"));

        assertThat(Duration.ofSeconds(seconds)).isGreaterThanOrEqualTo(drain.plus(AFTER_THE_DRAIN));
    }

    /** With another user or folder, they would share neither cores, nor memory, nor the disk tier. */
    @Test
    void theWorkersDifferOnlyInTheirRole() throws IOException {
        assertThat(unit("prefill").replace("prefill", "decode")).isEqualTo(unit("decode"));
    }

    private static String unit(String role) throws IOException {
        return Files.readString(Suite.projectRoot().resolve("distribution/src/systemd/baton-" + role + ".service"));
    }
}
