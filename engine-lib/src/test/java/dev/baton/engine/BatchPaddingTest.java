package dev.baton.engine;

import static dev.baton.engine.Fixtures.feed;
import static dev.baton.engine.Fixtures.logits;
import static dev.baton.engine.Fixtures.model;
import static dev.baton.engine.Fixtures.options;
import static dev.baton.engine.Fixtures.prompt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.baton.engine.source.SyntheticModel;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(Fixtures.BOTH_BUILDS)
class BatchPaddingTest {
    @Test
    void onlyACpuBuildWithoutF16cIsPadded() {
        List<String> cpu = List.of("BLAS (MKL)", "CPU (any)");

        assertThat(suits(List.of("SSE3"), cpu)).isTrue();
        assertThat(suits(List.of("SSE3", "AVX2", "F16C"), cpu)).isFalse();
        assertThat(suits(List.of("NEON"), cpu)).isFalse();
        assertThat(suits(List.of("SSE3"), List.of("CUDA0 (any)", "CPU (any)"))).isFalse();
    }

    private static boolean suits(List<String> kernels, List<String> devices) {
        return BatchPadding.suits(new BuildInfo("any", "any", kernels, devices), options(256));
    }

    @Test
    void aFewTokensAfterALongPrefixPayButManyStreamsOrAShortPromptDoNot() {
        var nextTurn = new Batch(40);
        var shortPrompt = new Batch(40);
        var streams = new Batch(40);
        for (int i = 0; i < 40; i++) {
            nextTurn.add(5, 2000 + i, 0, false);
            shortPrompt.add(5, i, 0, false);
            streams.add(5, 2000, i, true);
        }

        assertThat(BatchPadding.pays(nextTurn, 2000)).isTrue();
        assertThat(BatchPadding.pays(shortPrompt, 0)).isFalse();
        assertThat(BatchPadding.pays(streams, 40 * 2000)).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"TINY", "SLIDING_WINDOW"})
    void theFillerChangesNoLogitsAndTakesNoRoom(SyntheticModel kind) {
        int[] prompt = prompt(1024, 1);
        try (Context context = model(kind).newContext(options(1024))) {
            float[] expected = logits(context, feed(context, 0, prompt));
            context.remove(0);

            // The later batches find the cache too full for filler, and must go through without it.
            int row = feed(context, 0, Arrays.copyOf(prompt, 704));
            for (int from = 704; from < prompt.length; from += 32) {
                row = feed(context, 0, Arrays.copyOfRange(prompt, from, from + 32));
            }

            assertThat(logits(context, row)).containsExactly(expected, within(0.1f));
        }
    }
}
