package dev.baton.worker.contract;

import static dev.baton.worker.contract.Bench.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.contract.Bench.Call;
import dev.baton.worker.cores.Demand;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How long batches take, and whose cores they run on, under any policy. */
public abstract class TimingContract {
    private static final long MILLI = 1_000_000;

    private final BatchPolicy policy;
    private final List<Long> batchMillis = new ArrayList<>();

    protected TimingContract(BatchPolicy policy) {
        this.policy = policy;
    }

    /** A machine on which a row takes that long at first, and twice as long 500 positions in. */
    private Bench machine(double rowMillis, double fixedMillis) {
        return machine(rowMillis, fixedMillis, Duration.ZERO);
    }

    private Bench machine(double rowMillis, double fixedMillis, Duration burstInterval) {
        var bench = new Bench(policy, 2000, 4, 0, Cuts.ANYWHERE, (long) (rowMillis * MILLI * 20), burstInterval);
        bench.context.onDecode = batch -> {
            double millis = fixedMillis
                    + IntStream.range(0, batch.size())
                            .mapToDouble(row -> rowMillis * (1 + batch.position(row) / 500.0))
                            .sum();
            bench.now += (long) (millis * MILLI);
            batchMillis.add((long) millis);
        };
        return bench;
    }

    @ParameterizedTest
    @ValueSource(doubles = {5, 10})
    void aPromptFillsTheGapBesideAStreamButDoesNotExceedIt(double rowMillis) {
        Bench bench = machine(rowMillis, 10);
        Call stream = bench.submit(List.of(1), 400, true, false);
        bench.steps(3);
        Call prompt = bench.submit(tokens(100, 600), 1, true, false);
        batchMillis.clear();
        bench.steps(30);

        assertThat(batchMillis).allSatisfy(millis -> assertThat(millis).isBetween(50L, Bench.MAX_GAP.toMillis()));
        bench.settle();
        assertThat(batchMillis).allMatch(millis -> millis <= Bench.MAX_GAP.toMillis());
        assertThat(prompt.output()).isEqualTo(Bench.rightAnswer(prompt.tokens(), 1));
        assertThat(stream.output()).hasSize(400);
    }

    @Test
    void whereStreamsAloneExceedTheGapAPromptStillGetsOn() {
        Bench bench = machine(20, 400);
        Call stream = bench.submit(List.of(1), 100, true, false);
        bench.steps(20);
        Call prompt = bench.submit(tokens(100, 100), 1, true, false);
        bench.steps(25);

        assertThat(prompt.output()).hasSize(1);
        assertThat(stream.output()).hasSize(45);
    }

    @Test
    void aModelThatWouldTakeHalfAMinuteForAChunkGetsBatchesOfSeconds() {
        Bench bench = machine(1000, 500);
        Call prompt = bench.submit(tokens(0, 200), 1, true, false);
        bench.settle();

        assertThat(batchMillis).allMatch(millis -> millis < 5000);
        assertThat(prompt.output()).hasSize(1);
    }

    @Test
    void aBatchWaitsForItsCoresAndRunsOnAsManyAsItGets() {
        var bench = new Bench(policy);
        bench.cores.granted = 0;
        Call call = bench.submit(tokens(0, 10), 6, true, false);
        bench.step();
        assertThat(bench.scheduler.step(load -> {})).isEqualTo(Scheduler.Outcome.WAITING_FOR_CORES);
        assertThat(bench.context.batchSizes()).isEmpty();

        bench.cores.granted = 3;
        bench.settle();

        assertThat(call.output()).hasSize(6);
        assertThat(bench.context.threads).isEqualTo(3);
        assertThat(bench.cores.demands.stream().distinct())
                .containsExactly(Demand.PROMPTS, Demand.STREAMS, Demand.BRIEF, Demand.NONE);
    }

    @Test
    void usageCountsAPromptBatchByBatchAndHasThreadsOnlyWhileThereIsWork() {
        var bench = new Bench(policy);
        bench.cores.granted = 3;
        bench.submit(tokens(0, 101), 6, true, false);
        bench.step();
        assertThat(bench.scheduler.usage().threads()).isEqualTo(3);
        assertThat(bench.scheduler.usage().promptTokens()).isBetween(1L, 99L);

        bench.settle();

        // The prompt's last token is computed as the answer's first step.
        assertThat(bench.scheduler.usage()).isEqualTo(new Scheduler.Usage(0, 100));
    }

    @ParameterizedTest
    @CsvSource({"8,4", "30,1"})
    void quickTokensLeaveInBurstsAndSlowOnesSingly(double stepMillis, int together) {
        Bench bench = machine(1, stepMillis, Duration.ofMillis(40));
        Call stream = bench.submit(List.of(1), 30, true, false);
        var bursts = new ArrayList<Integer>();
        for (int before = 0; bench.step(); before = stream.output().size()) {
            bursts.add(stream.output().size() - before);
        }

        assertThat(bursts).startsWith(1).contains(together).allMatch(size -> size <= together);
        assertThat(stream.output()).isEqualTo(Bench.rightAnswer(List.of(1), 30));
    }

    @ParameterizedTest
    @ValueSource(strings = {"held", "dismissed", "without cores"})
    void noTokenStaysBehindWhenAStreamIs(String stopped) {
        Bench bench = machine(1, 1, Duration.ofMillis(40));
        Call stream = bench.submit(List.of(1), 30, true, false);
        bench.steps(3);
        assertThat(stream.output()).hasSize(1);

        switch (stopped) {
            case "held" -> bench.hold(stream, true);
            case "dismissed" -> bench.scheduler.dismissAll(new WorkerError(WorkerError.Code.DRAINING, "test"));
            default -> {
                bench.cores.granted = 0;
                bench.step();
            }
        }

        assertThat(stream.output()).hasSize(3);
    }
}
