package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.TransferEngine;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EngineInGuest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void autoTakesRdmaForMemoryThatCannotBeShared() {
        TransferEngine near = open("auto");
        TransferEngine far = open("auto");
        ByteBuffer arrived = ByteBuffer.allocateDirect(8);
        Batch batch = Batch.between(
                        rig.own(near.register(ByteBuffer.allocateDirect(8).putLong(0, 42))),
                        rig.own(far.register(arrived)).descriptor())
                .add(0, 0, 8);

        assertThat(result(connect(near, far).write(batch))).isEqualTo(Transport.RDMA);
        assertThat(arrived.getLong(0)).isEqualTo(42);
    }

    @Test
    void aReadRefusedForWantOfBudgetLeavesWritesOnRdma() {
        int wholeBudget = 258_048;
        TransferEngine near = open("rdma,tcp");
        TransferEngine far = open("rdma,tcp");
        Batch batch = Batch.between(
                        rig.own(near.allocate(8)), rig.own(far.allocate(8)).descriptor())
                .add(0, 0, 8);
        Waits.eventually().until(() -> ReadBudget.OF_PROCESS.take("rxe0", wholeBudget, wholeBudget) > 0);
        rig.own(() -> ReadBudget.OF_PROCESS.giveBack("rxe0", wholeBudget));
        Peer peer = connect(near, far);

        assertThat(failure(peer.read(batch)).kind()).isEqualTo(Kind.EXHAUSTED);
        assertThat(result(peer.write(batch))).isEqualTo(Transport.RDMA);
    }

    private TransferEngine open(String transport) {
        return rig.own(TransferEngine.open(TransferConfig.builder()
                .transport(transport)
                .environment(Map.of("MORI_RDMA_DEVICES", "rxe0"))
                .peerTimeout(Waits.CEILING)
                .restPeriod(Waits.CEILING)
                .build()));
    }

    private static Peer connect(TransferEngine from, TransferEngine to) {
        return result(from.connect(to.listen((connection, message) -> {}).address()));
    }
}
