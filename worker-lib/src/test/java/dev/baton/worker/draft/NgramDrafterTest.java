package dev.baton.worker.draft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.TokenChain;
import dev.baton.worker.fake.FakeContext;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NgramDrafterTest {
    private static TokenChain chain(int... tokens) {
        return new TokenChain(FakeContext.FINGERPRINT, null, tokens);
    }

    @Test
    void itGoesOnWithThePassageThatAgreesLongestThoughAnotherIsLater() {
        var drafter = new NgramDrafter(chain(1, 2, 3, 4, 50, 51, 9, 2, 3, 4, 60, 61, 1, 2, 3, 4));

        assertThat(drafter.propose(3).tokens()).containsExactly(50, 51, 9);
    }

    @Test
    void aRepetitionRunsOnPastTheEndOfTheChain() {
        assertThat(new NgramDrafter(chain(7, 1, 2, 1, 2, 1)).propose(5).tokens())
                .containsExactly(2, 1, 2, 1, 2);
    }

    @Test
    void withNoEarlierPassageThereIsNoDraft() {
        for (int length = 1; length < 3000; length *= 3) {
            TokenChain chain = chain(IntStream.range(0, length).toArray());
            var drafter = new NgramDrafter(chain);
            IntStream.range(5000, 7000).forEach(chain::append);

            assertThat(drafter.propose(5).tokens()).isEmpty();
        }
    }

    @Test
    void itFindsTheCopyAgainAfterAnEditAndGrowsSurerAsItGoesOn() {
        TokenChain chain = chain(IntStream.range(0, 1000).toArray());
        var drafter = new NgramDrafter(chain);
        IntStream.of(100, 101, 102, 103, -5, 105, 106, 107).forEach(chain::append);
        Draft early = drafter.propose(20);
        IntStream.range(108, 600).forEach(chain::append);
        Draft late = drafter.propose(20);

        assertThat(early.tokens()).startsWith(108, 109);
        assertThat(early.chances()[19]).isLessThan(0.2);
        assertThat(late.tokens()).startsWith(600, 601);
        assertThat(late.chances()[19]).isGreaterThan(0.95);
    }

    @Test
    void aLongAgreementMakesAWholeDraftLikelyBeforeAnythingIsObserved() {
        TokenChain chain = chain(IntStream.concat(IntStream.range(0, 200), IntStream.range(0, 64))
                .toArray());

        assertThat(new NgramDrafter(chain).propose(63).chances()[62]).isBetween(0.5, 0.9);
    }

    @Test
    void itLearnsThatShortAgreementsMeanNothingInThisAnswer() {
        var random = new Random(1);
        TokenChain chain = chain(0);
        var drafter = new NgramDrafter(chain);
        for (int i = 0; i < 100; i++) {
            IntStream.of(1, 2, 3, 10 + random.nextInt(1_000_000)).forEach(chain::append);
        }
        IntStream.of(1, 2, 3).forEach(chain::append);

        assertThat(drafter.propose(1).chances()[0]).isLessThan(0.05);
    }
}
