package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class LaptopManifestTest {
    @Test
    void theFrontendsHeapIsHalfOfItsMemoryLimit() {
        JsonNode frontend = Manifest.of("laptop").named("Deployment", "baton-tcp");
        int limit = Integer.parseInt(
                frontend.findValue("limits").path("memory").asString().replace("Mi", ""));

        assertThat(frontend.findValue("env").findValuesAsString("value"))
                .anyMatch(value -> value.contains("-Xmx" + limit / 2 + "m"));
    }
}
