package dev.baton.frontend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AddressesTest {
    @Test
    void theUrlOfOneOfBatonsOwnWorkersKeepsItsPath() {
        assertThat(ClusterSettings.Discovery.parseUrl("http://proxy:80/v1/")).isEqualTo("http://proxy:80/v1");
    }

    @Test
    void anEnginesUrlLosesAFinalV1UnlessThatIsItsHost() {
        assertThat(Addresses.engineUrl("http://gpu:8000/v1/", "")).isEqualTo("http://gpu:8000");
        assertThat(Addresses.engineUrl("http://v1", "")).isEqualTo("http://v1");
    }
}
