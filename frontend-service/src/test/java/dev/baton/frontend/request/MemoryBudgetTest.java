package dev.baton.frontend.request;

import static dev.baton.frontend.request.MemoryBudget.ALLOWANCE_BYTES;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.frontend.error.ApiException;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long CAPACITY = 1 << 20;
    private static final long EVERYTHING = CAPACITY + ALLOWANCE_BYTES;

    private final MemoryBudget budget = new MemoryBudget(CAPACITY);

    @Test
    void aFullBudgetRefusesLargeRequestsForNowAndStillServesSmallOnes() {
        MemoryBudget.Share large = budget.open();
        large.set(EVERYTHING);
        MemoryBudget.Share small = budget.open();

        small.set(ALLOWANCE_BYTES);
        assertRefused(small, 1, 503);
        large.close();
        small.set(EVERYTHING);
    }

    @Test
    void whatCanNeverFitIsTheClientsToFix() {
        assertRefused(budget.open(), EVERYTHING + 1, 400);
    }

    @Test
    void workThatOutlivesItsRequestTakesNothing() {
        MemoryBudget.Share left = budget.open();
        left.close();
        left.set(EVERYTHING);

        budget.open().set(EVERYTHING);
        assertRefused(budget.open(), ALLOWANCE_BYTES + 1, 503);
    }

    private static void assertRefused(MemoryBudget.Share share, long bytes, int status) {
        assertThatExceptionOfType(ApiException.class)
                .isThrownBy(() -> share.add(bytes))
                .matches(refusal -> refusal.status() == status);
    }
}
