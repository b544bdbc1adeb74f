package dev.baton.worker.contract;

import static dev.baton.worker.contract.Bench.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.fake.FakeContext;
import dev.baton.worker.fake.RecordingOutbox;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.Task;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The inputs of an embedding model, under any policy. */
public abstract class EmbedContract {
    private final BatchPolicy policy;
    private long nextRequest;

    protected EmbedContract(BatchPolicy policy) {
        this.policy = policy;
    }

    private record Call(Task first, List<List<Integer>> inputs, RecordingOutbox<EmbedEvent> outbox) {
        void assertAnswered() {
            assertThat(outbox.ended).isTrue();
            List<EmbedEvent.Vector> vectors = outbox.all(EmbedEvent.Vector.class);
            assertThat(vectors).extracting(EmbedEvent.Vector::input).doesNotHaveDuplicates();
            assertThat(vectors)
                    .hasSameSizeAs(inputs)
                    .allMatch(vector -> (int) vector.values()[0] == FakeContext.tokenAfter(inputs.get(vector.input())));
        }
    }

    private Bench bench(boolean inChunks) {
        var context = new FakeContext(400, 16);
        context.readsInChunks = inChunks;
        return new Bench(policy, context, 0, Cuts.NOWHERE, 1, Duration.ZERO);
    }

    private Call embed(Bench bench, List<List<Integer>> inputs) {
        return embed(bench, 0, inputs);
    }

    private Call embed(Bench bench, long tenant, List<List<Integer>> inputs) {
        var outbox = new RecordingOutbox<EmbedEvent>();
        var unfinished = new AtomicInteger(inputs.size());
        var owner = new Owner(tenant, 0, nextRequest++);
        List<Task.Embed> tasks = IntStream.range(0, inputs.size())
                .mapToObj(i -> new Task.Embed(i, Bench.chain(inputs.get(i)), owner, unfinished, outbox))
                .toList();
        tasks.forEach(bench.scheduler::submit);
        return new Call(tasks.get(0), inputs, outbox);
    }

    @Test
    void aTenantsInputPassesAnothersManyRequests() {
        Bench bench = bench(false);
        bench.context.onDecode = batch -> bench.now += Duration.ofSeconds(1).toNanos();
        for (int i = 0; i < 40; i++) {
            embed(bench, 1, List.of(Bench.tokens(100 * i, 30)));
        }
        bench.step();
        Call other = embed(bench, 2, List.of(Bench.tokens(9000, 30)));
        bench.step();

        other.assertAnswered();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInputIsCutOnlyWhereTheModelAllowsAndShortOnesShareABatch(boolean inChunks) {
        Bench bench = bench(inChunks);
        Call call = embed(bench, List.of(tokens(1, 1), tokens(5, 9), tokens(20, 7), tokens(40, 100), tokens(9, 3)));
        bench.settle();

        call.assertAnswered();
        assertThat(bench.computedTokens()).isEqualTo(120);
        assertThat(bench.context.batchSizes().get(0)).isGreaterThanOrEqualTo(17);
        assertThat(Collections.max(bench.context.batchSizes())).isEqualTo(inChunks ? Bench.CHUNK : 100);
        bench.assertNothingIsHeld();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueryDoesNotWaitForABulkOfDocuments(boolean inChunks) {
        Bench bench = bench(inChunks);
        Call bulk = embed(bench, Collections.nCopies(60, tokens(1, 24)));
        bench.steps(2);
        Call query = embed(bench, List.of(tokens(7, 20)));
        bench.steps(3);

        query.assertAnswered();
        bench.settle();
        bulk.assertAnswered();
    }

    @Test
    void closingTheStreamFreesAllOfItsInputs() {
        Bench bench = bench(true);
        Call call = embed(bench, Collections.nCopies(20, tokens(1, 50)));
        bench.steps(3);
        assertThat(bench.scheduler.load().pendingPromptTokens()).isEqualTo(1000 - bench.computedTokens());
        bench.scheduler.cancel(call.first());

        bench.assertNothingIsHeld();
    }

    @Test
    void anInputWaitsInTheQueueOnlySoLong() {
        Bench bench = bench(true);
        embed(bench, List.of(tokens(1, 400)));
        Call late = embed(bench, List.of(tokens(1, 10)));
        bench.step();
        bench.now += Bench.TIMEOUT.toNanos() + 1;
        bench.step();

        assertThat(late.outbox().error.code()).isEqualTo(WorkerError.Code.OVERLOADED);
    }
}
