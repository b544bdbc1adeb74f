package dev.baton.worker.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchPlannerTest {
    @ParameterizedTest
    @CsvSource({"256, 256, 256", "256, 257, 192", "256, 319, 192", "256, 320, 256", "128, 129, 64", "127, 129, 127"})
    void neitherOfAPromptsLastTwoChunksIsMadeShorterThanATile(int budget, int unread, int tokens) {
        assertThat(BatchPlanner.leavingATile(budget, unread)).isEqualTo(tokens);
    }
}
