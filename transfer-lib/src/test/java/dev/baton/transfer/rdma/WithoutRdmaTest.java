package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.result;
import static dev.baton.transfer.rdma.Rig.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.TransferEngine;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** With the real backend. The filter matters only on a machine that does have a device. */
class WithoutRdmaTest {
    private static TransferEngine open(String transport) {
        return TransferEngine.open(TransferConfig.builder()
                .transport(transport)
                .environment(Map.of("MORI_RDMA_DEVICES", "none"))
                .peerTimeout(Waits.CEILING)
                .build());
    }

    @Test
    void askingForRdmaStopsWithTheReasonAndNamesTheOptIn() {
        TransferException failure = failureOf(() -> open("rdma"));

        assertThat(failure.kind()).isEqualTo(TransferException.Kind.UNAVAILABLE);
        assertThat(failure.reason()).containsAnyOf("No RDMA device", "libibverbs.so.1 is missing", "RDMA needs 64-bit");
        assertThat(failure.remedy()).contains("MORI_DISABLE_AUTO_XGMI=0");
    }

    @Test
    void autoCarriesBlocksWithoutIt() {
        var options = ChannelOptions.defaults().withSlots(4096, 2);
        try (TransferEngine engine = open("auto");
                BlockListener listener = BlockListener.open(engine, options, ReceivedBlock::close);
                BlockChannel channel = result(BlockChannel.connect(engine, listener.address(), options))) {
            assertThat(engine.transports()).doesNotContain(Transport.RDMA);
            assertThat(result(Waits.send(channel, 0, new byte[100]))).isIn(Transport.SHM, Transport.TCP);
        }
    }
}
