package dev.baton.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransferConfigTest {
    @Test
    void aListKeepsItsOrderWhateverItsCaseAndSpacing() {
        TransferConfig config = with(Map.of()).transport(" TCP, cuda-ipc ,rdma").build();

        assertThat(config.transports()).containsExactly(Transport.TCP, Transport.CUDA_IPC, Transport.RDMA);
        assertThat(config.auto()).isFalse();
    }

    @Test
    void aBlankTransportMeansAuto() {
        assertThat(with(Map.of()).transport(" ").build().auto()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"pigeon|is not a transport", "auto,tcp|Use auto alone", "tcp,|is not a transport", "tcp,tcp|twice"
            })
    void aBadTransportIsNamed(String transport, String message) {
        assertThatThrownBy(() -> with(Map.of()).transport(transport).build()).hasMessageContaining(message);
    }

    @Test
    void aNamedTransportWinsOverNixlBackend() {
        assertThat(with(Map.of("NIXL_BACKEND", "UCX")).transport("tcp").build().transports())
                .containsExactly(Transport.TCP);
    }

    @ParameterizedTest
    @CsvSource({
        "NIXL_BACKEND, LIBFABRIC",
        "MORI_DISABLE_AUTO_XGMI, maybe",
        "BATON_TRANSFER_RDMA_GID_INDEX, -1",
        "BATON_TRANSFER_RDMA_DEVICE_PORT, 0",
        "BATON_TRANSFER_RDMA_TRAFFIC_CLASS, 256",
        "BATON_TRANSFER_RDMA_SERVICE_LEVEL, 16",
        "BATON_TRANSFER_RDMA_READ_BUDGET, 99999999999"
    })
    void aBadVariableIsNamedWithItsValue(String name, String value) {
        assertThatThrownBy(() -> with(Map.of(name, value)).build()).hasMessageContaining(name + "=" + value);
    }

    @Test
    void eitherVariableOptsInToXgmiAndBatonsOwnSettingWins() {
        String mori = "MORI_DISABLE_AUTO_XGMI";
        String baton = "BATON_TRANSFER_XGMI_FALLBACK";

        assertThat(with(Map.of()).build().xgmiFallback()).isFalse();
        assertThat(with(Map.of(mori, "1")).build().xgmiFallback()).isFalse();
        assertThat(with(Map.of(mori, "0")).build().xgmiFallback()).isTrue();
        assertThat(with(Map.of(baton, "true")).build().xgmiFallback()).isTrue();
        assertThat(with(Map.of(mori, "0", baton, "false")).build().xgmiFallback())
                .isFalse();
        assertThat(with(Map.of(baton, "true")).xgmiFallback(false).build().xgmiFallback())
                .isFalse();
    }

    @Test
    void moriRdmaDevicesIsTheDeviceFilterUnlessBatonsOwnIsSet() {
        assertThat(with(Map.of("MORI_RDMA_DEVICES", "mlx5_0, mlx5_1")).build().rdmaDevices())
                .containsExactly("mlx5_0", "mlx5_1");
        assertThat(with(Map.of("MORI_RDMA_DEVICES", "mlx5_0", "BATON_TRANSFER_RDMA_DEVICES", "rxe0"))
                        .build()
                        .rdmaDevices())
                .containsExactly("rxe0");
    }

    @Test
    void theSentinelPortIsRefusedAsASetting() {
        assertThatThrownBy(() -> with(Map.of()).port(1).build()).hasMessageContaining("port 1 is reserved");
    }

    private static TransferConfig.Builder with(Map<String, String> environment) {
        return TransferConfig.builder().environment(environment);
    }
}
