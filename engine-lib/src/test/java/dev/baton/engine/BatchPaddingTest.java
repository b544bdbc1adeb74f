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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(Fixtures.BOTH_BUILDS)
class BatchPaddingTest {
    private static final BatchPadding BOTH = new BatchPadding(true, true);

    @Test
    void onlyACpuBuildWithoutF16cIsPadded() {
        List<String> cpu = List.of("BLAS (MKL)", "CPU (any)");

        assertThat(of(List.of("SSE3"), cpu)).isEqualTo(BOTH);
        assertThat(of(List.of("SSE3"), List.of("CPU (any)"))).isEqualTo(new BatchPadding(true, false));
        assertThat(of(List.of("SSE3", "AVX2", "F16C"), cpu)).isEqualTo(BatchPadding.NONE);
        assertThat(of(List.of("NEON"), cpu)).isEqualTo(BatchPadding.NONE);
        assertThat(of(List.of("SSE3"), List.of("CUDA0 (any)", "CPU (any)"))).isEqualTo(BatchPadding.NONE);
    }

    private static BatchPadding of(List<String> kernels, List<String> devices) {
        return BatchPadding.of(new BuildInfo("any", "any", kernels, devices), options(256));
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

        assertThat(BOTH.bestSize(nextTurn, 2000, 64)).isEqualTo(64);
        assertThat(BOTH.bestSize(nextTurn, 2000, 63)).isEqualTo(40);
        assertThat(BOTH.bestSize(shortPrompt, 0, 64)).isEqualTo(40);
        assertThat(BOTH.bestSize(streams, 40 * 2000, 64)).isEqualTo(40);
    }

    @ParameterizedTest
    @CsvSource({"15, 256, 15", "16, 256, 32", "31, 32, 32", "31, 31, 31", "33, 256, 33"})
    void halfABlasBatchOrMoreIsFilledUp(int streams, int room, int expected) {
        var batch = new Batch(streams);
        for (int i = 0; i < streams; i++) {
            batch.add(5, 100, i, true);
        }

        assertThat(BOTH.bestSize(batch, 100 * streams, room)).isEqualTo(expected);
        assertThat(BatchPadding.NONE.bestSize(batch, 100 * streams, room)).isEqualTo(streams);
    }

    @ParameterizedTest
    @EnumSource(names = {"TINY", "SLIDING_WINDOW"})
    void theFillerChangesNoLogitsAndTakesNoRoom(SyntheticModel kind) {
        int[] prompt = prompt(1024, 1);
        try (Context context = model(kind).newContext(options(1024))) {
            float[] expected = logits(context, feed(context, 0, prompt));
            context.remove(0);

            // The later batches find the cache too full for filler, and must go through without it.
            feed(context, 0, Arrays.copyOf(prompt, 20));
            int row = feed(context, 0, Arrays.copyOfRange(prompt, 20, 704));
            for (int from = 704; from < prompt.length; from += 32) {
                row = feed(context, 0, Arrays.copyOfRange(prompt, from, from + 32));
            }

            assertThat(logits(context, row)).containsExactly(expected, within(0.1f));
        }
    }
}
