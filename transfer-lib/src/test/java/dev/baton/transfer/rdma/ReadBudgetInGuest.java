package dev.baton.transfer.rdma;

import static dev.baton.transfer.rdma.Rig.failureOf;
import static dev.baton.transfer.spi.Operation.Direction.READ;
import static dev.baton.transfer.spi.Operation.Direction.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.rdma.Rig.Joined;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.spi.Backend;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadBudgetInGuest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final LimitedDevice ionic = LimitedDevice.ionic();

    @Test
    void aDepthOf16FailsOnIonicsSecondQueuePair() {
        Rail rail = rig.own(new Nics(ionic.verbs(), Rig.config("DEVICES=rxe1")))
                .rails()
                .get(0);
        QueuePair first = rig.own(QueuePair.target(rail));
        QueuePair second = rig.own(QueuePair.target(rail));

        first.connect(second.endpoint(0, 16), 16, 16, Waits.CEILING);

        assertThatThrownBy(() -> second.connect(first.endpoint(0, 16), 16, 16, Waits.CEILING))
                .hasMessageContaining("RTR");
    }

    @Test
    void sixteenQueuePairsServeReadsOnIonicAndThe17thIsWriteOnlyUntilOneCloses() throws Exception {
        Backend target = rig.open(ionic.verbs(), "DEVICES=rxe1");
        Backend initiator = rig.open(NativeVerbs.load(), "DEVICES=rxe0", "QUEUE_PAIRS=1");
        assertThat(target.describe().get(0)).contains("1 responder / 1 initiator", "max_res_rd_atom 16");
        List<Joined> sixteen = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            sixteen.add(rig.join(initiator, target));
        }
        for (Joined joined : sixteen) {
            rig.copy(joined, READ, 2, 100);
        }
        assertThat(ionic.budgetInUse()).isEqualTo(16);

        assertWriteOnly(rig.join(initiator, target));

        sixteen.get(0).close();
        rig.copy(rig.join(initiator, target), READ, 2, 100);
    }

    @Test
    void aBudgetThatAnotherProcessUsedUpAlsoGivesAWriteOnlyLink() throws Exception {
        rig.join(
                rig.open(NativeVerbs.load(), "DEVICES=rxe0", "QUEUE_PAIRS=16"),
                rig.open(ionic.verbs(), "DEVICES=rxe1"));

        assertWriteOnly(
                rig.join(rig.open(NativeVerbs.load(), "DEVICES=rxe0"), rig.open(ionic.verbs(), "DEVICES=rxe1")));
    }

    @Test
    void readsKeepToTheLanesThatGotAShareOfTheBudget() throws Exception {
        var reader = LimitedDevice.withReadBudget(4096);
        Joined joined = rig.join(
                rig.open(reader.verbs(), "DEVICES=rxe0", "QUEUE_PAIRS=3"),
                rig.open(LimitedDevice.withReadBudget(1).verbs(), "DEVICES=rxe1"));

        assertThat(reader.initiatorDepths).containsExactly(1, 0, 0);
        rig.copy(joined, READ, 12, 1000);
    }

    @Test
    void aDeepPeerReadsFromAShallowOneWithinTheNegotiatedDepth() throws Exception {
        var deep = LimitedDevice.withReadBudget(4096);
        Backend reader = rig.open(deep.verbs(), "DEVICES=rxe0", "QUEUE_PAIRS=1");
        assertThat(reader.describe().get(0)).contains("16 responder / 16 initiator");

        rig.copy(rig.join(reader, rig.open(ionic.verbs(), "DEVICES=rxe1")), READ, 64, 10_000);
        rig.copy(rig.join(reader, rig.open(NativeVerbs.load(), "DEVICES=rxe1")), READ, 64, 10_000);

        assertThat(deep.initiatorDepths).containsExactly(1, 16);
    }

    @Test
    void aDeviceWithoutReadsStillTakesWrites() throws Exception {
        assertWriteOnly(rig.join(
                rig.open(NativeVerbs.load(), "DEVICES=rxe0"),
                rig.open(LimitedDevice.withReadBudget(0).verbs(), "DEVICES=rxe1")));
    }

    @Test
    void theSettingTurnsReadsOnWhereDevicesReportNoBudget() throws Exception {
        var reader = LimitedDevice.withUnreportedReadBudget();
        var served = LimitedDevice.withUnreportedReadBudget();
        Backend unset = rig.open(served.verbs(), "DEVICES=rxe1");
        Backend target = rig.open(served.verbs(), "DEVICES=rxe1", "READ_BUDGET=32");
        Backend initiator = rig.open(reader.verbs(), "DEVICES=rxe0", "QUEUE_PAIRS=1", "READ_BUDGET=4096");
        assertThat(unset.describe().get(0)).contains("READ is off until BATON_TRANSFER_RDMA_READ_BUDGET is set");
        assertThat(target.describe().get(0)).contains("READ_BUDGET 32 in place of max_res_rd_atom 0");

        assertWriteOnly(rig.join(initiator, unset));
        rig.copy(rig.join(initiator, target), READ, 8, 1000);

        assertThat(reader.initiatorDepths).containsExactly(0, 2);
        assertThat(served.budgetInUse()).isEqualTo(2);
    }

    private void assertWriteOnly(Joined joined) throws Exception {
        TransferException refusal = failureOf(() -> rig.copy(joined, READ, 1, 100));
        assertThat(refusal.kind()).isEqualTo(Kind.EXHAUSTED);
        assertThat(refusal).hasMessageContainingAll("write-only", "max_res_rd_atom", "BATON_TRANSFER_RDMA_READ_BUDGET");
        rig.copy(joined, WRITE, 2, 100);
    }
}
