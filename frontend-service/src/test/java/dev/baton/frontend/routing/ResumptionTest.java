package dev.baton.frontend.routing;

import static dev.baton.frontend.Bench.PATIENCE;
import static dev.baton.frontend.Bench.QUICK_SILENCE;
import static dev.baton.frontend.Bench.SAMPLING;
import static dev.baton.frontend.Bench.SHORT;
import static dev.baton.frontend.Bench.events;
import static dev.baton.frontend.Bench.failure;
import static dev.baton.frontend.Bench.text;
import static dev.baton.frontend.Bench.until;
import static dev.baton.frontend.StubWorker.fails;
import static dev.baton.frontend.StubWorker.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.protocol.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class ResumptionTest {
    @RegisterExtension
    final Bench bench = new Bench();

    private static final String ANSWER = "abcdef";

    private final AtomicInteger attempts = new AtomicInteger();

    /** The first {@code failures} attempts, on whichever workers, give so many tokens and then end that way. */
    private List<StubWorker> decoders(
            int count, int failures, int tokens, Function<StubWorker, Flux<DecodeEvent>> end) {
        return IntStream.range(0, count)
                .mapToObj(i -> {
                    StubWorker worker = bench.decode("d" + i);
                    worker.answer = request -> attempts.incrementAndGet() > failures
                            ? says(ANSWER).apply(request)
                            : says(ANSWER).apply(request).take(tokens).concatWith(Flux.defer(() -> end.apply(worker)));
                    return worker;
                })
                .toList();
    }

    private static Flux<DecodeEvent> cutShort(StubWorker worker) {
        return Flux.empty();
    }

    @Test
    void aKilledWorkersStreamGoesOnElsewhereWithNoTokenLostOrRepeated() {
        List<StubWorker> decoders = decoders(2, 1, 3, worker -> Flux.never());
        bench.start();
        Generation generation = bench.generate(SHORT);
        var events = new CopyOnWriteArrayList<GenerationEvent>();
        var done = generation.events().doOnNext(events::add).then().toFuture();
        until(() -> text(events, 0).equals("abc"));
        int victim = decoders.get(0).calls.isEmpty() ? 1 : 0;

        decoders.get(victim).close();

        assertThat(done).succeedsWithin(PATIENCE);
        assertThat(text(events, 0)).isEqualTo(ANSWER);
        assertThat(events)
                .filteredOn(GenerationEvent.Admitted.class::isInstance)
                .hasSize(1);
        GenerateRequest resumed =
                decoders.get(1 - victim).received(GenerateRequest.class).get(0);
        assertThat(StubWorker.text(resumed.tokens())).isEqualTo(SHORT + "abc");
        assertThat(resumed.promptLength()).isEqualTo(SHORT.length());
        assertThat(resumed.sampling()).isEqualTo(SAMPLING);
        assertThat(generation.report().attempts()).isEqualTo(2);
        assertThat(generation.report().decodePromptTokens()).isEqualTo(SHORT.length());
        assertThat(generation.report().path())
                .containsExactly(
                        new Report.Stage("d" + victim, Report.Arrival.STARTED, 0),
                        new Report.Stage("d" + (1 - victim), Report.Arrival.RESUMED, 3));
        assertThat(bench.count("baton.resumptions", "reason", "died")).isEqualTo(1);
    }

    @Test
    void aWorkerThatFailedBeforeTheFirstTokenIsNotOnThePath() {
        decoders(2, 1, 0, ResumptionTest::cutShort);
        bench.start();
        Generation generation = bench.generate(SHORT);

        generation.events().blockLast(PATIENCE);

        Report report = generation.report();
        assertThat(report.attempts()).isEqualTo(2);
        assertThat(report.path()).containsExactly(new Report.Stage(report.decodeWorker(), Report.Arrival.STARTED, 0));
    }

    @Test
    void aFrozenWorkersStreamGoesOnElsewhere() {
        decoders(2, 1, 3, worker -> {
            worker.heartbeats = false;
            return Flux.never();
        });
        bench.start(QUICK_SILENCE);

        assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo(ANSWER);
        assertThat(bench.count("baton.resumptions", "reason", "silent")).isEqualTo(1);
    }

    @Test
    void workersThatWereFrozenOrGoneBeforeTheRequestDidNotDieUnderIt() {
        List<StubWorker> decoders = decoders(5, 0, 0, ResumptionTest::cutShort);
        decoders.get(4).load = new WorkerStatus.Load(0, 16_384, 9, 0, 9, 0, 0, Map.of());
        bench.start(QUICK_SILENCE, "discovery.interval=5s");
        decoders.subList(0, 2).forEach(StubWorker::close);
        decoders.subList(2, 4).forEach(worker -> worker.frozen = true);

        assertThat(bench.serve(SHORT).decodeWorker()).isEqualTo("d4");
    }

    @ParameterizedTest
    @EnumSource(names = {"DRAINING", "PREEMPTED", "RESTARTED", "OVERLOADED", "LEASE_EXPIRED"})
    void beingSentAwayIsNoDeath(Code code) {
        decoders(2, 4, 1, worker -> fails(code));
        bench.start();
        Generation generation = bench.generate(SHORT);

        assertThat(text(events(generation), 0)).isEqualTo(ANSWER);
        assertThat(generation.report().attempts()).isEqualTo(5);
    }

    @Test
    void aRequestThatHasSeenTwoWorkersDieGetsNoThird() {
        decoders(3, 3, 1, ResumptionTest::cutShort);
        bench.start();

        assertThat(failure(bench.generate(SHORT)).code()).isEqualTo("workers_died");
        assertThat(attempts).hasValue(2);
    }

    @Test
    void aResetConnectionResumesOnTheOnlyWorkerAfterAPoll() {
        decoders(1, 2, 2, ResumptionTest::cutShort);
        bench.start();

        assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo(ANSWER);
    }

    @Test
    void attemptsThatGetNowhereAreBounded() {
        decoders(2, 1000, 0, worker -> fails(Code.LEASE_EXPIRED));
        bench.start();

        assertThat(failure(bench.generate(SHORT)).status()).isEqualTo(502);
        assertThat(attempts).hasValue(RetryPolicy.MAX_FAILURES);
    }

    @Test
    void deathAfterAnOrdinaryTokenWithNoBytesIsNoStop() {
        decoders(2, 1, 0, worker -> Flux.just(new DecodeEvent.Token('a', new byte[0], false, null)));
        bench.start();

        assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo(ANSWER);
    }

    @Test
    void deathAfterTheEndOfGenerationTokenIsAStop() {
        decoders(2, 1, ANSWER.length() + 1, ResumptionTest::cutShort);
        bench.start();

        assertThat(events(bench.generate(SHORT))).endsWith(new GenerationEvent.Finished(0, FinishReason.STOP));
        assertThat(attempts).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deathAfterTheLastTokenThatFitsIsALengthFinish(boolean contextIsFull) {
        decoders(2, 1, 3, ResumptionTest::cutShort)
                .forEach(worker -> worker.contextLimit = contextIsFull ? SHORT.length() + 3 : 100);
        bench.start();

        assertThat(events(bench.generate(SHORT, contextIsFull ? 100 : 3, 1, null)))
                .endsWith(new GenerationEvent.Finished(0, FinishReason.LENGTH));
        assertThat(attempts).hasValue(1);
    }

    @Test
    void anAnswerThatOutgrowsASmallWorkerMovesToALargerOne() {
        List<StubWorker> decoders =
                decoders(2, 1, 3, worker -> Flux.just(new DecodeEvent.Finished(DecodeEvent.FinishReason.LENGTH)));
        decoders.get(0).contextLimit = SHORT.length() + 3;
        decoders.get(1).load = new WorkerStatus.Load(0, 16_384, 9, 0, 9, 0, 0, Map.of());
        bench.start();

        assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo(ANSWER);
        assertThat(attempts).hasValue(2);
    }

    @Test
    void aStreamWaitsForItsWorkerToRestartEvenAsAnotherGeneration() {
        StubWorker old = decoders(1, 1, 3, worker -> Flux.never()).get(0);
        bench.start();
        var events = new CopyOnWriteArrayList<GenerationEvent>();
        var done = bench.generate(SHORT).events().doOnNext(events::add).then().toFuture();
        until(() -> text(events, 0).equals("abc"));
        old.state = WorkerStatus.State.DRAINING;
        until(() -> bench.cluster().ready().isEmpty());
        old.dropConnections();
        until(() -> bench.count("baton.resumptions") == 1);

        old.fingerprint = StubWorker.fingerprint("stub-weights", "q8_0");
        old.incarnation = "second";
        old.state = WorkerStatus.State.READY;

        assertThat(done).succeedsWithin(PATIENCE);
        assertThat(text(events, 0)).isEqualTo(ANSWER);
    }

    @Test
    void withOnlyOtherWeightsLeftTheStreamEndsInAnError() {
        decoders(1, 1, 3, worker -> {
            worker.state = WorkerStatus.State.DRAINING;
            return fails(Code.DRAINING);
        });
        StubWorker foreign = bench.decode("foreign");
        foreign.fingerprint = StubWorker.fingerprint("other-weights", "f16");
        foreign.load = new WorkerStatus.Load(0, 16_384, 9, 0, 9, 0, 0, Map.of());
        bench.start("routing.resume-timeout=500ms");

        assertThat(failure(bench.generate(SHORT)).status()).isEqualTo(503);
        assertThat(attempts).hasValue(1);
        assertThat(foreign.calls).isEmpty();
    }

    @Test
    void aTokenBeforeThePromptIsWholeIsNeverPassedOn() {
        StubWorker wrong = bench.decode("wrong");
        wrong.onGenerate = request -> Flux.just(new DecodeEvent.Admitted(0, 1), StubWorker.token('?'));
        bench.decode("right").load = new WorkerStatus.Load(0, 16_384, 9, 0, 9, 0, 0, Map.of());
        bench.start();

        assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo("Hello!");
        assertThat(wrong.calls).hasSize(1);
    }
}
