package dev.baton.engine.context;

import static dev.baton.engine.Fixtures.feed;
import static dev.baton.engine.Fixtures.generate;
import static dev.baton.engine.Fixtures.logits;
import static dev.baton.engine.Fixtures.model;
import static dev.baton.engine.Fixtures.options;
import static dev.baton.engine.Fixtures.prompt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.baton.engine.Fixtures;
import dev.baton.engine.Model;
import dev.baton.engine.binding.NativeBytes;
import dev.baton.engine.context.Context.DecodeResult;
import dev.baton.engine.error.EngineException;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.source.SyntheticModel;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(Fixtures.BOTH_BUILDS)
class ContextTest {
    private static final int[] NONE = {};

    @ParameterizedTest
    @EnumSource(names = {"TINY", "SLIDING_WINDOW", "RECURRENT", "HYBRID"})
    void greedyOutputIsVariedAndDependsOnEveryBlockOfThePrompt(SyntheticModel kind) {
        Model model = model(kind);
        int[] prompt = prompt(kind == SyntheticModel.TINY ? 1000 : 200, 1);
        try (Context context = model.newContext(options(2048))) {
            int[] answer = generate(model, context, SamplingOptions.GREEDY, prompt, NONE, 24);
            assertThat(Arrays.stream(answer).distinct().count()).isGreaterThan(10);
            assertThat(model.tokenizer().detokenize(answer)).matches("[ -~]+");
            for (int start = 0; start + 64 < prompt.length; start += 64) {
                int[] other = prompt.clone();
                System.arraycopy(prompt(64, 2), 0, other, start, 64);
                assertThat(generate(model, context, SamplingOptions.GREEDY, other, NONE, 24))
                        .isNotEqualTo(answer);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TINY", "SLIDING_WINDOW"})
    void truncatedPositionsLeaveNoTraceAndFreeTheirCells(SyntheticModel kind) {
        try (Context context = model(kind).newContext(options(256))) {
            feed(context, 0, prompt(100, 1));
            float[] expected = logits(context, feed(context, 0, 300));
            context.remove(0);
            feed(context, 0, prompt(100, 1));
            for (int round = 0; round < 10; round++) {
                feed(context, 0, prompt(60, round));
                context.truncate(0, 100);
            }

            assertThat(logits(context, feed(context, 0, 300))).containsExactly(expected, within(1e-4f));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RECURRENT", "HYBRID"})
    void aStateCannotBeTruncated(SyntheticModel kind) {
        try (Context context = model(kind).newContext(options(256))) {
            feed(context, 0, prompt(10, 1));

            assertThatThrownBy(() -> context.truncate(0, 5)).isInstanceOf(IllegalArgumentException.class);
            assertThat(context.length(0)).isEqualTo(10);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TINY", "SLIDING_WINDOW", "RECURRENT", "HYBRID"})
    void sequencesInOneBatchGetTheLogitsThatTheyWouldAlone(SyntheticModel kind) {
        try (Context context = model(kind).newContext(options(256))) {
            var batch = new Batch(context.maxBatch());
            int[][] prompts = {prompt(7, 0), prompt(1, 1), prompt(40, 2), prompt(12, 3)};
            int[] rows = new int[prompts.length];
            for (int sequence = 0; sequence < prompts.length; sequence++) {
                for (int i = 0; i < prompts[sequence].length; i++) {
                    rows[sequence] = batch.add(prompts[sequence][i], i, sequence, i == prompts[sequence].length - 1);
                }
            }
            assertThat(context.decode(batch)).isEqualTo(DecodeResult.OK);
            List<float[]> together =
                    Arrays.stream(rows).mapToObj(row -> logits(context, row)).toList();
            for (int sequence = 0; sequence < prompts.length; sequence++) {
                context.remove(sequence);
                assertThat(logits(context, feed(context, sequence, prompts[sequence])))
                        .containsExactly(together.get(sequence), within(0.1f));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"TINY, 255", "SLIDING_WINDOW, 127", "RECURRENT, 255"})
    void theLargestNumberOfSequencesWorksWithTheSmallestBatch(SyntheticModel kind, int sequences) {
        try (Context context = model(kind).newContext(new ContextOptions(2, 1, 255, 1, KvType.F16, true))) {
            assertThat(context.maxSequences()).isEqualTo(sequences);
            assertThat(context.maxBatch()).isEqualTo(1);
            feed(context, sequences - 1, 7, 8);
            assertThat(context.length(sequences - 1)).isEqualTo(2);
        }
    }

    @Test
    void aFullCacheIsAResultAndRemovingASequenceMakesRoom() {
        try (Context context =
                model(SyntheticModel.TINY).newContext(new ContextOptions(1, 200, 2, 4096, KvType.F16, true))) {
            assertThat(context.kvCapacity()).isEqualTo(256);
            assertThat(context.maxBatch()).isLessThanOrEqualTo(256);
            feed(context, 0, prompt(256, 1));
            assertThat(context.decode(batch(7, 0, 1))).isEqualTo(DecodeResult.KV_FULL);
            assertThat(context.length(1)).isZero();
            context.remove(0);
            assertThat(context.decode(batch(7, 0, 1))).isEqualTo(DecodeResult.OK);
        }
    }

    @Test
    void everyArgumentOutOfRangeIsRefusedBeforeItReachesLlamaCpp() {
        Context context = model(SyntheticModel.TINY).newContext(options(256));
        try (context;
                var buffer = new NativeBytes(1 << 16);
                Sampler sampler = context.newSampler(SamplingOptions.GREEDY, NONE, NONE)) {
            feed(context, 0, 7, 8, 9);
            var tooLarge = new Batch(129);
            IntStream.range(0, 129).forEach(i -> tooLarge.add(7, i, 1, false));
            long at = buffer.address();
            List<Runnable> mistakes = List.of(
                    () -> context.decode(new Batch(1)),
                    () -> context.decode(tooLarge),
                    () -> context.decode(batch(512, 3, 0)),
                    () -> context.decode(batch(-1, 3, 0)),
                    () -> context.decode(batch(7, 2, 0)),
                    () -> context.decode(batch(7, 4, 0)),
                    () -> context.decode(batch(7, 0, 4)),
                    () -> context.remove(-1),
                    () -> context.exportBlock(0, 0, 4, at, buffer.size()),
                    () -> context.exportBlock(0, -1, 2, at, buffer.size()),
                    () -> context.exportBlock(0, 2, 2, at, buffer.size()),
                    () -> context.exportBlock(0, 0, 3, at, context.exportBytes(3) - 1),
                    () -> context.exportBlock(0, 0, 3, 0, buffer.size()),
                    () -> context.exportState(1, at, buffer.size()),
                    () -> context.importBlock(0, 0, 3, at, buffer.size()),
                    () -> context.importBlock(0, 4, 5, at, buffer.size()),
                    () -> context.importState(0, 3, at, buffer.size()),
                    () -> sampler.sample(0),
                    () -> sampler.sample(-1),
                    () -> sampler.sample(3));
            mistakes.forEach(mistake -> assertThatIllegalArgumentException().isThrownBy(mistake::run));
            assertThat(context.length(0)).isEqualTo(3);
            assertThat(sampler.sample(2).token()).isEqualTo(Fixtures.likeliest(logits(context, 2)));
        }
        assertThatIllegalStateException().isThrownBy(() -> context.decode(batch(7, 3, 0)));
    }

    @Test
    void eachKvTypeHasItsSize() {
        // Two layers of keys and values, 64 wide; a cell's position and sequence add 12 bytes.
        Map.of(KvType.F32, 1024, KvType.F16, 512, KvType.BF16, 512, KvType.Q8_0, 272, KvType.Q4_0, 144)
                .forEach((type, bytes) -> {
                    try (Context context =
                            model(SyntheticModel.TINY).newContext(new ContextOptions(1, 256, 1, 8, type, true))) {
                        assertThat(context.kvBytesPerToken()).isEqualTo(bytes + 12L);
                    }
                });
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> new ContextOptions(1, 256, 1, 8, KvType.Q8_0, false))
                .withMessageContaining("flash attention");
    }

    private static Batch batch(int token, int position, int sequence) {
        var batch = new Batch(1);
        batch.add(token, position, sequence, true);
        return batch;
    }
}
