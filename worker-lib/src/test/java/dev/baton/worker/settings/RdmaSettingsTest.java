package dev.baton.worker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class RdmaSettingsTest {
    @Test
    void propertiesReachTheEngineAndWinOverTheEnvironment() {
        TransferConfig config = configOf(
                Map.of(
                        "baton.transfer.rdma.devices", "mlx5_0,mlx5_1",
                        "baton.transfer.rdma.device-port", "2",
                        "baton.transfer.rdma.gid-index", "3",
                        "baton.transfer.rdma.queue-pairs", "4",
                        "baton.transfer.rdma.traffic-class", "106",
                        "baton.transfer.rdma.service-level", "5",
                        "baton.transfer.rdma.read-budget", "4096"),
                Map.of("MORI_RDMA_DEVICES", "other", "BATON_TRANSFER_RDMA_GID_INDEX", "9"));

        assertThat(config.rdmaDevices()).containsExactly("mlx5_0", "mlx5_1");
        assertThat(config.rdmaDevicePort()).hasValue(2);
        assertThat(config.rdmaGidIndex()).hasValue(3);
        assertThat(config.rdmaQueuePairs()).isEqualTo(4);
        assertThat(config.rdmaTrafficClass()).isEqualTo(106);
        assertThat(config.rdmaServiceLevel()).isEqualTo(5);
        assertThat(config.rdmaReadBudget()).hasValue(4096);
    }

    @Test
    void withoutPropertiesTheEnvironmentStillCounts() {
        TransferConfig config =
                configOf(Map.of(), Map.of("MORI_RDMA_DEVICES", "^mlx5_0", "BATON_TRANSFER_RDMA_GID_INDEX", "9"));

        assertThat(config.rdmaDevices()).containsExactly("^mlx5_0");
        assertThat(config.rdmaDevicePort()).isEmpty();
        assertThat(config.rdmaGidIndex()).hasValue(9);
        assertThat(config.rdmaQueuePairs()).isEqualTo(2);
        assertThat(config.rdmaReadBudget()).isEmpty();
    }

    @Test
    void aValueOutOfRangeIsRefusedWithTheRange() {
        assertThatThrownBy(() -> configOf(Map.of("baton.transfer.rdma.queue-pairs", "17"), Map.of()))
                .hasMessageContainingAll("QUEUE_PAIRS=17", "1 to 16");
    }

    private static TransferConfig configOf(Map<String, Object> properties, Map<String, String> environment) {
        var sources = new MutablePropertySources();
        sources.addLast(new MapPropertySource("properties", properties));
        sources.addLast(new SystemEnvironmentPropertySource("systemEnvironment", Map.copyOf(environment)));
        WorkerSettings.Transfer transfer = new Binder(ConfigurationPropertySources.from(sources))
                .bindOrCreate("baton.transfer", WorkerSettings.Transfer.class);
        return TransferConfig.builder()
                .environment(transfer.rdma().over(environment))
                .build();
    }
}
