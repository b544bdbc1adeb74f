package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.contract.LeakCheck;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.rdma.binding.DmaBufExporter;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import java.io.File;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LeaksInGuest {
    private static final int CYCLES = 50;

    @RegisterExtension
    final Rig rig = new Rig();

    private final TransferConfig config = TransferConfig.builder()
            .transport("rdma")
            .peerTimeout(Waits.CEILING)
            .build();

    @Test
    void fiftyConnectionsLeakNoDescriptorThreadOrMemory() throws Exception {
        LeakCheck.assertNoLeak(config, CYCLES);
    }

    /** A queue pair or registration is too small for the count of bytes above to notice, so ask the kernel. */
    @Test
    void closedConnectionsLeaveNoQueueOrRegistrationOnTheDevices() throws Exception {
        var options = ChannelOptions.defaults().withSlots(4096, 2);
        TransferEngine sender = rig.own(TransferEngine.open(config));
        var listener = rig.own(BlockListener.open(rig.own(TransferEngine.open(config)), options, ReceivedBlock::close));
        String before = resources();

        for (int i = 0; i < 3; i++) {
            try (BlockChannel channel = result(BlockChannel.connect(sender, listener.address(), options))) {
                result(Waits.send(channel, i, new byte[100]));
                assertThat(resources()).isNotEqualTo(before);
            }
        }

        eventually()
                .pollInterval(Duration.ofMillis(300))
                .untilAsserted(() -> assertThat(resources()).isEqualTo(before));
    }

    @Test
    void aClosedBackendLeavesNoDeviceOrDescriptorOpen() throws Exception {
        String before = resources();
        int descriptors = descriptors();

        for (int i = 0; i < 10; i++) {
            new RdmaBackend(config, NativeVerbs.load(), new ReadBudget(), DmaBufExporter.ofInstalledDrivers()).close();
        }

        assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
        assertThat(resources()).isEqualTo(before);
    }

    private static String resources() throws Exception {
        return Guest.run("rdma", "resource", "show");
    }

    private static int descriptors() {
        return new File("/proc/self/fd").list().length;
    }
}
