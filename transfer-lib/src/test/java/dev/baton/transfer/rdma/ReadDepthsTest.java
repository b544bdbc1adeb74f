package dev.baton.transfer.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.rdma.binding.Verbs.Limits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadDepthsTest {
    @ParameterizedTest
    @CsvSource({
        "16, 16, 16, 1, 1",
        "256, 16, 16, 16, 16",
        "255, 16, 16, 15, 15",
        "128, 16, 16, 8, 8",
        "8, 16, 16, 1, 1",
        "4096, 4, 16, 4, 4",
        "4096, 16, 2, 16, 2",
        "0, 16, 16, 0, 0",
        "4096, 0, 16, 0, 0",
        "4096, 16, 0, 16, 0",
        "258048, 128, 128, 16, 16"
    })
    void depthsFitTheDevice(int budget, int perPair, int perPairInitiated, int responder, int initiator) {
        var limits = new Limits(1, 1, 1, 1, 1, 1, budget, perPair, perPairInitiated);
        assertThat(ReadDepths.of(limits, budget)).isEqualTo(new ReadDepths(responder, initiator));
    }

    @ParameterizedTest
    @CsvSource({"16, 1, 1", "2, 16, 2", "16, 0, 0"})
    void theInitiatorAsksNoMoreThanThePeerHolds(int own, int peer, int negotiated) {
        assertThat(new ReadDepths(16, own).initiatorTowards(peer)).isEqualTo(negotiated);
    }

    @Test
    void eachDevicesBudgetIsCountedAndComesBack() {
        var budget = new ReadBudget();
        assertThat(budget.take("a", 20, 8)).isEqualTo(8);
        assertThat(budget.take("a", 20, 8)).isEqualTo(8);
        assertThat(budget.take("a", 20, 8)).isZero();
        assertThat(budget.take("b", 20, 8)).isEqualTo(8);
        budget.giveBack("a", 8);
        assertThat(budget.take("a", 20, 8)).isEqualTo(8);
    }
}
