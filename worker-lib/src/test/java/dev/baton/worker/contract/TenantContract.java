package dev.baton.worker.contract;

import static dev.baton.worker.contract.Bench.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.worker.contract.Bench.Call;
import dev.baton.worker.contract.Bench.Sending;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.Goal;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How tenants share a worker under any policy. Each row of a batch takes 10 ms. */
public abstract class TenantContract {
    private static final long ROW = Duration.ofMillis(10).toNanos();
    private static final long FLOOD = 1;
    private static final long OTHER = 2;

    private final BatchPolicy policy;
    private int nextToken;

    protected TenantContract(BatchPolicy policy) {
        this.policy = policy;
    }

    private Bench bench(int sequences) {
        var bench = new Bench(policy, 4000, sequences, 0, Cuts.ANYWHERE, ROW * 20, Duration.ZERO);
        bench.context.onDecode = batch -> bench.now += ROW * batch.size();
        return bench;
    }

    /** Submits a new prompt as this role's own work, and tells whether it has been read. */
    private BooleanSupplier prompt(Bench bench, int length) {
        List<Integer> tokens = tokens(nextToken += 1000, length);
        if (policy.ownGoal() == Goal.SEND) {
            Sending sending = bench.send(tokens, 0, bench.peer(1000));
            return () -> sending.sentUpTo() == length - 1;
        }
        Call call = bench.submit(tokens, 1, true, false);
        return () -> !call.output().isEmpty();
    }

    private List<BooleanSupplier> prompts(Bench bench, int count, int length) {
        return IntStream.range(0, count).mapToObj(i -> prompt(bench, length)).toList();
    }

    private static long timeUntil(Bench bench, BooleanSupplier done) {
        long start = bench.now;
        while (!done.getAsBoolean()) {
            assertThat(bench.step()).isTrue();
        }
        return bench.now - start;
    }

    private static long count(List<BooleanSupplier> prompts) {
        return prompts.stream().filter(BooleanSupplier::getAsBoolean).count();
    }

    private List<Call> streams(Bench bench, int count) {
        List<Call> calls = IntStream.range(0, count)
                .mapToObj(i -> bench.submit(tokens(nextToken += 1000, 2), 500, true, false))
                .toList();
        bench.steps(8);
        return calls;
    }

    private static long generating(List<Call> calls) {
        return calls.stream()
                .filter(call -> !call.outbox().ended && !call.output().isEmpty())
                .count();
    }

    @ParameterizedTest
    @CsvSource({"10, 200, 2", "10, 200, 40", "300, 200, 2", "300, 200, 40", "300, 30, 2", "300, 30, 40"})
    void aFloodLeavesAnotherTenantsPromptWithinTwiceItsIdleTimePlusOneBatch(int length, int flooded, int headStart) {
        Bench idle = bench(8);
        long alone = timeUntil(idle, prompt(idle, length));
        Bench busy = bench(8);
        List<BooleanSupplier> flood = prompts(busy.as(FLOOD, 0), 100, flooded);
        busy.steps(headStart);

        assertThat(timeUntil(busy, prompt(busy.as(OTHER, 0), length))).isLessThan(2 * alone + Bench.CHUNK * ROW);
        assertThat(count(flood)).isLessThan(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void aFloodOfStreamsDoesTheSameAndGetsAStepAfterEachOfThatTenantsBatches(int length) {
        Bench idle = bench(20);
        long alone = timeUntil(idle, firstToken(idle, length));
        Bench busy = bench(20);
        List<Call> flood = streams(busy.as(FLOOD, 0), 16);
        busy.steps(10);
        int before = flood.get(0).output().size();

        assertThat(timeUntil(busy, firstToken(busy.as(OTHER, 0), length))).isLessThan(2 * alone + 16 * ROW);
        assertThat(flood.get(0).output().size() - before).isGreaterThanOrEqualTo(length / 32);
    }

    private BooleanSupplier firstToken(Bench bench, int length) {
        Call call = bench.submit(tokens(nextToken += 1000, length), 1, true, false);
        return () -> !call.output().isEmpty();
    }

    @Test
    void twoBusyTenantsGetHalfOfTheTimeEachHoweverManyPromptsTheyHave() {
        Bench bench = bench(8);
        List<BooleanSupplier> many = prompts(bench.as(FLOOD, 0), 100, 100);
        List<BooleanSupplier> few = prompts(bench.as(OTHER, 0), 10, 100);
        timeUntil(bench, () -> count(few) == 10);

        assertThat(count(many)).isBetween(8L, 11L);
    }

    @Test
    void aNewcomerKeepsABusyTenantWaitingForTenSecondsAtMost() {
        Bench bench = bench(8);
        for (int i = 0; i < 60; i++) {
            timeUntil(bench, prompt(bench.as(FLOOD, 0), 100));
        }
        prompts(bench.as(OTHER, 0), 40, 100);

        assertThat(Duration.ofNanos(timeUntil(bench, prompt(bench.as(FLOOD, 0), 10))))
                .isBetween(Duration.ofSeconds(5), Duration.ofSeconds(11));
    }

    @Test
    void quietTenantsShareABatch() {
        Bench bench = bench(8);
        LongStream.of(1, 2, 3).forEach(tenant -> prompt(bench.as(tenant, 0), 9));
        bench.settle();

        assertThat(bench.context.batchSizes().get(0)).isEqualTo(24);
    }

    @Test
    void aHigherPriorityHasAllOfItsPromptsReadFirst() {
        Bench bench = bench(8);
        List<BooleanSupplier> low = prompts(bench.as(FLOOD, 0), 10, 100);
        List<BooleanSupplier> high = prompts(bench.as(OTHER, 1), 10, 100);
        timeUntil(bench, () -> count(high) == 10);

        assertThat(count(low)).isZero();
    }

    @Test
    void aPromptThatAHigherPriorityPassesOverGivesItsKvBackInTime() {
        Bench bench = bench(8);
        Call low = bench.as(FLOOD, 0).submit(tokens(0, 100), 1, true, false);
        bench.as(OTHER, 1).submit(tokens(1000, 3500), 1, true, false);

        assertThat(Duration.ofNanos(timeUntil(bench, () -> low.outbox().ended)))
                .isBetween(Bench.TIMEOUT, Bench.TIMEOUT.plusSeconds(1));
        assertThat(low.outbox().error.message()).contains("higher priority");
    }

    @ParameterizedTest
    @CsvSource({"-1, 6, 0", "0, 3, 3", "1, 1, 5"})
    void sequencesAreDividedByTenantAndPriority(int priority, int kept, int taken) {
        Bench bench = bench(6);
        List<Call> first = streams(bench.as(FLOOD, 0), 20);
        List<Call> second = streams(bench.as(OTHER, priority), 20);
        bench.steps(20);

        assertThat(generating(first)).isEqualTo(kept);
        assertThat(generating(second)).isEqualTo(taken);
    }
}
