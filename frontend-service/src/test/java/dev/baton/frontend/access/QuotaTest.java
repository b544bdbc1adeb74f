package dev.baton.frontend.access;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuotaTest {
    private long now;
    private final Quota quota = new Quota("ann", new TimeMeter() {
        @Override
        public long currentTimeNanos() {
            return now;
        }

        @Override
        public boolean isWallClockBased() {
            return false;
        }
    });

    private void limit(Integer requests, Long tokens, Integer concurrent) {
        quota.limit(new KeySettings.Entry("key", false, 0, requests, tokens, concurrent));
    }

    private void pass(int seconds) {
        now += Duration.ofSeconds(seconds).toNanos();
    }

    private void assertRefused(String limit, int seconds) {
        assertThatThrownBy(quota::enter).hasMessageContaining(limit).hasMessageEndingWith(" in " + seconds + " s.");
    }

    @Test
    void aMinutesRequestsMayComeAtOnceAndTheNextWaitsExactlyAsLongAsItIsTold() {
        limit(3, null, null);
        IntStream.range(0, 3).forEach(i -> quota.enter());

        assertRefused("requests-per-minute", 20);
        pass(19);
        assertRefused("requests-per-minute", 1);
        pass(1);
        quota.enter();
    }

    @Test
    void aPromptLargerThanTheLimitIsServedAndLeavesADebt() {
        limit(null, 60L, null);
        quota.enter();
        quota.takeTokens(100);
        quota.leave(20);

        assertRefused("tokens-per-minute", 61);
        pass(61);
        quota.enter();
    }

    @Test
    void requestsThatEnteredTogetherCannotAllOverdrawAndAFailedOneGivesItsTokensBack() {
        limit(null, 60L, null);
        quota.enter();
        quota.enter();
        quota.takeTokens(100);

        assertThatThrownBy(() -> quota.takeTokens(100)).hasMessageContaining("tokens-per-minute");
        quota.leave(-100);
        quota.takeTokens(100);
    }

    @Test
    void aRequestThatOneLimitRefusesUsesNothingOfAnother() {
        limit(2, null, 1);
        quota.enter();
        assertRefused("max-concurrent", 1);
        quota.leave(0);

        quota.enter();
    }

    @Test
    void aHigherLimitPaysADebtOffSooner() {
        limit(null, 20L, null);
        quota.enter();
        quota.leave(100);
        limit(null, 1_000_000L, null);
        pass(1);

        assertThatCode(quota::enter).doesNotThrowAnyException();
    }

    @Test
    void aReloadForgivesNothingButALiftedLimitIsGone() {
        limit(2, null, null);
        quota.enter();
        quota.enter();
        limit(2, null, null);
        assertRefused("requests-per-minute", 30);

        limit(null, null, 2);
        assertRefused("max-concurrent", 1);
        limit(null, null, null);
        quota.enter();
    }
}
