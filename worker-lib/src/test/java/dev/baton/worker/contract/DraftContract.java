package dev.baton.worker.contract;

import static dev.baton.worker.contract.Bench.rightAnswer;
import static dev.baton.worker.contract.Bench.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.protocol.DecodeEvent;
import dev.baton.worker.contract.Bench.Call;
import dev.baton.worker.draft.Drafter;
import dev.baton.worker.schedule.BatchPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drafts under any policy. */
public abstract class DraftContract {
    private static final long MILLI = 1_000_000;

    private final BatchPolicy policy;
    private final List<Long> millis = new ArrayList<>();

    protected DraftContract(BatchPolicy policy) {
        this.policy = policy;
    }

    /** A machine on which a batch of so many rows takes so many milliseconds. */
    private Bench machine(Cuts cuts, IntToLongFunction cost, Drafter.Source drafters) {
        var bench = new Bench(policy, 4000, 8, 200, cuts, 40 * MILLI, Duration.ZERO);
        bench.drafters = drafters;
        bench.context.onDecode = batch -> {
            millis.add(cost.applyAsLong(batch.size()));
            bench.now += cost.applyAsLong(batch.size()) * MILLI;
        };
        return bench;
    }

    private Bench gpu(Drafter.Source drafters) {
        return machine(Cuts.ANYWHERE, rows -> 10, drafters);
    }

    private static int drafted(Call call) {
        return call.outbox().all(DecodeEvent.Drafted.class).stream()
                .mapToInt(DecodeEvent.Drafted::tokens)
                .sum();
    }

    private static long longestGapMillis(Call call) {
        long[] times = IntStream.range(0, call.outbox().events.size())
                .filter(i -> call.outbox().events.get(i) instanceof DecodeEvent.Token)
                .mapToLong(call.outbox().times::get)
                .toArray();
        return IntStream.range(1, times.length)
                .mapToLong(i -> (times[i] - times[i - 1]) / MILLI)
                .max()
                .orElseThrow();
    }

    @Test
    void theAnswerIsTheSameInFewerBatchesAndOnlyItsOwnTokensAreCached() {
        Bench bench = gpu(Bench.oracle(0.95, position -> position % 17 == 0));
        Call call = bench.answer(tokens(0, 10), 300);
        int accepted = call.outbox().all(DecodeEvent.Drafted.class).stream()
                .mapToInt(DecodeEvent.Drafted::accepted)
                .sum();

        assertThat(millis).hasSizeLessThan(60).hasSize(1 + 300 - accepted);
        assertThat(drafted(call)).isGreaterThan(accepted);
        assertThat(bench.answer(call.tokensSoFar(), 5).reused().total()).isEqualTo(304);
        bench.assertNothingIsHeld();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAnswerThatEndsOrFailsWithinADraftStopsThere(boolean ends) {
        Bench bench = gpu(Bench.oracle(0.99, position -> false));
        List<Integer> right = rightAnswer(tokens(0, 10), 12);
        bench.endToken = ends ? right.get(11) : -1;
        bench.refusedToken = ends ? -1 : right.get(11);
        Call call = bench.submit(tokens(0, 10), 100, true, false);
        bench.settle();

        assertThat(drafted(call)).isPositive();
        assertThat(call.output()).isEqualTo(right.subList(0, ends ? 12 : 11));
        bench.assertNothingIsHeld();
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_END", "NOWHERE"})
    void aModelWhoseStateCannotBeCutGetsNoDrafts(Cuts cuts) {
        Bench bench = machine(cuts, rows -> 10, Bench.oracle(0.99, position -> false));

        assertThat(drafted(bench.answer(tokens(0, 10), 50))).isZero();
    }

    @Test
    void whereOnlyLongDraftsPayTheyAreFoundAndKeptWithinTheGap() {
        Bench bench = machine(
                Cuts.ANYWHERE,
                rows -> rows == 1 ? 8 : Math.min(15 + 3L * rows, 25 + 3L * rows / 2),
                Drafter.Source.OFF);
        bench.answer(tokens(1000, 1), 20);
        bench.drafters = Bench.oracle(0.99, position -> false);
        long start = bench.now;
        Call call = bench.answer(tokens(0, 1), 200);

        assertThat(longestGapMillis(call)).isLessThanOrEqualTo(Bench.MAX_GAP.toMillis());
        assertThat((bench.now - start) / MILLI).isLessThan(200 * 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBatchOutlastsTheGapOnlyWhileEveryReaderIsFedFromTokensKeptBack(boolean alone) {
        Drafter.Source oracle = Bench.oracle(0.99, position -> position % 50 == 0);
        Bench bench = machine(
                Cuts.ANYWHERE,
                rows -> 20 + 8L * rows,
                chain -> (chain.token(0) == 0 ? oracle : Drafter.Source.OFF).of(chain));
        Call copying = bench.submit(tokens(0, 1), 300, true, false);
        Call other = alone ? copying : bench.submit(tokens(100, 1), 400, true, false);
        bench.settle();

        assertThat(copying.output()).isEqualTo(rightAnswer(tokens(0, 1), 300));
        assertThat(drafted(copying)).isPositive();
        assertThat(Collections.max(millis) > Bench.MAX_GAP.toMillis()).isEqualTo(alone);
        assertThat(List.of(longestGapMillis(copying), longestGapMillis(other)))
                .allMatch(gap -> gap <= Bench.MAX_GAP.toMillis());
    }

    @ParameterizedTest
    @CsvSource({
        // A large model, whose step is longer than a gap.
        "300, 305, 5",
        // Deep in a sequence, where a few rows cost as much as steps, and many fit no gap.
        "37, 74, 10"
    })
    void draftsGrowFromOneTokenWhereNoLongerOneFitsAGap(long step, long twoRows, long furtherRow) {
        Bench bench = machine(
                Cuts.ANYWHERE,
                rows -> rows == 1 ? step : twoRows + furtherRow * (rows - 2),
                Bench.oracle(0.99, position -> false));
        // Only the first answer tries a draft for the sake of timing it.
        bench.answer(tokens(1000, 1), 100);
        long start = bench.now;
        bench.answer(tokens(0, 1), 200);

        assertThat((bench.now - start) / MILLI).isLessThan(200 * step * 2 / 3);
    }

    @Test
    void oneInterruptedBatchDoesNotEndTheDrafts() {
        var interrupted = new AtomicBoolean();
        Bench bench = gpu(Bench.oracle(0.99, position -> false));
        bench.context.onDecode =
                batch -> bench.now += (batch.size() > 1 && !interrupted.getAndSet(true) ? 2000 : 10) * MILLI;

        assertThat(drafted(bench.answer(tokens(0, 1), 200))).isGreaterThan(150);
    }

    @Test
    void whereRowsCostAsMuchAsStepsUnlikelyDraftsAreSoonGivenUp() {
        Bench bench = machine(Cuts.ANYWHERE, rows -> 10L * rows, Bench.oracle(0.7, position -> true));

        assertThat(drafted(bench.answer(tokens(0, 1), 200))).isBetween(1, 30);
    }

    @Test
    void oneStreamsDraftDoesNotSlowManyOthersByMoreThanItGains() {
        Drafter.Source oracle = Bench.oracle(0.99, position -> false);
        Bench bench = machine(
                Cuts.ANYWHERE,
                rows -> 2L * rows,
                chain -> (chain.token(0) == 0 ? oracle : Drafter.Source.OFF).of(chain));
        IntStream.range(0, 3).forEach(i -> bench.submit(tokens(100 + i, 1), 200, true, false));
        bench.submit(tokens(0, 1), 200, true, false);
        bench.steps(100);

        assertThat(bench.context.batchSizes()).filteredOn(rows -> rows > 4).hasSizeLessThan(8);
    }

    @Test
    void aFirstTokenNeverWaitsForAnothersDraft() {
        Bench bench = gpu(Bench.oracle(0.99, position -> false));
        bench.submit(tokens(0, 1), 500, true, false);
        bench.steps(10);
        Call newcomer = bench.submit(tokens(900, 1), 5, true, false);
        bench.step();

        assertThat(newcomer.output()).hasSize(1);
        assertThat(bench.context.batchSizes()).endsWith(1 + Bench.SCORED, 2);
    }
}
