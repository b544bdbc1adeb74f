package dev.baton.frontend.engines.baton;

import static dev.baton.frontend.Bench.PATIENCE;
import static dev.baton.frontend.Bench.SHORT;
import static dev.baton.frontend.Bench.polled;
import static dev.baton.frontend.Bench.text;
import static dev.baton.frontend.Bench.until;
import static dev.baton.frontend.StubWorker.fails;
import static dev.baton.frontend.StubWorker.says;
import static dev.baton.frontend.StubWorker.token;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubTickets;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.routing.Generation;
import dev.baton.frontend.routing.GenerationEvent;
import dev.baton.frontend.routing.Report;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Hold;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.protocol.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** The stream begins on "old" with "ab". When that is first held, it still sends a "c". */
class MoveTest {
    private static final String ANSWER = "abcdef";
    private static final WorkerStatus.Load BUSY = new WorkerStatus.Load(0, 16_384, 2, 0, 2, 0, 0, Map.of());
    private static final WorkerStatus.Load FULL = new WorkerStatus.Load(16_384, 16_384, 2, 0, 2, 0, 0, Map.of());

    @RegisterExtension
    final Bench bench = new Bench();

    private final StubWorker old = bench.decode("old");
    private final Sinks.Many<DecodeEvent> oldStream = Sinks.many().unicast().onBackpressureBuffer();
    private final List<GenerationEvent> events = new CopyOnWriteArrayList<>();
    private Generation generation;
    private CompletableFuture<Void> done;

    private StubWorker target(Role role) {
        StubWorker target = bench.add(new StubWorker(role, "new", 0));
        target.load = BUSY;
        target.answer = says(ANSWER);
        return target;
    }

    private synchronized void oldSays(DecodeEvent... next) {
        Stream.of(next).forEach(event -> oldStream.tryEmitNext(event).orThrow());
    }

    private void drainMidAnswer(String... settings) {
        old.answer = request -> oldStream.asFlux();
        old.onHold = hold -> {
            if (hold.held() && holds().size() == 1) {
                oldSays(token('c'));
            }
            if (hold.held()) {
                oldSays(new DecodeEvent.Held());
            }
        };
        bench.start(settings);
        generation = bench.generate(SHORT);
        done = generation.events().doOnNext(events::add).then().toFuture();
        oldSays(token('a'), token('b'));
        until(() -> text(events, 0).equals("ab"));
        old.state = WorkerStatus.State.DRAINING;
        polled(old);
        oldSays(new DecodeEvent.MoveWanted());
    }

    private List<Boolean> holds() {
        return old.received(Hold.class).stream().map(Hold::held).toList();
    }

    private Report finished() {
        assertThat(done).succeedsWithin(PATIENCE);
        assertThat(text(events, 0)).isEqualTo(ANSWER);
        return generation.report();
    }

    /** Several ticks pass, in each of which the frontend looks for a target. */
    private void staysWhereItIs() {
        int before = old.polls.get();
        until(() -> old.polls.get() > before + 20);
        assertThat(holds()).isEmpty();
    }

    private void finishOnOld(char from) {
        IntStream.rangeClosed(from, 'f').forEach(letter -> oldSays(token(letter)));
        oldSays(new DecodeEvent.Finished(DecodeEvent.FinishReason.STOP));
    }

    @Test
    void aDrainingWorkerSendsItsStreamsKvToAnotherWhichIsNoRetry() {
        StubWorker target = target(Role.DECODE);
        drainMidAnswer("routing.remote-prefill=never");

        Report report = finished();

        GenerateRequest moved = target.received(GenerateRequest.class).get(0);
        PrefillRequest blocks = old.received(PrefillRequest.class).get(0);
        assertThat(StubWorker.text(moved.tokens())).isEqualTo(SHORT + "abc");
        assertThat(moved.promptLength()).isEqualTo(SHORT.length());
        assertThat(moved.maxTokens()).isEqualTo(1000);
        assertThat(moved.source()).isEqualTo(PromptSource.HELD);
        assertThat(blocks.tokens()).isEqualTo(moved.tokens());
        assertThat(blocks.owner()).isEqualTo(moved.owner());
        assertThat(blocks.heldTicket())
                .isPositive()
                .isEqualTo(old.received(Hold.class).get(0).ticket());
        assertThat(holds()).containsExactly(true);
        assertThat(report)
                .extracting(Report::prefillWorker, Report::decodeWorker, Report::transferredTokens, Report::attempts)
                .containsExactly("old", "new", 4, 1);
        assertThat(report.path())
                .containsExactly(
                        new Report.Stage("old", Report.Arrival.STARTED, 0),
                        new Report.Stage("new", Report.Arrival.MOVED, 3));
        assertThat(bench.count("baton.moves", "outcome", "moved")).isEqualTo(1);
        assertThat(bench.count("baton.moves", "outcome", "abandoned") + bench.count("baton.resumptions"))
                .isZero();
    }

    @Test
    void aTargetThatHasEverythingCachedNeedsNoBlocks() {
        StubWorker target = target(Role.DECODE);
        target.onGenerate = request -> Flux.<DecodeEvent>just(
                        new DecodeEvent.Admitted(4, 1),
                        new DecodeEvent.Prefilled("none", 0, 0, 1, new CachedTokens(4, 0, 0)))
                .concatWith(target.answer.apply(request));
        drainMidAnswer();

        assertThat(finished().decodeWorker()).isEqualTo("new");
        assertThat(old.received(PrefillRequest.class)).isEmpty();
    }

    @Test
    void theStreamIsNotHeldUntilATargetHasRoom() {
        StubWorker target = target(Role.DECODE);
        target.load = FULL;
        drainMidAnswer();
        staysWhereItIs();

        target.load = BUSY;

        assertThat(finished().decodeWorker()).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"never admits", "is overloaded", "dies", "gets a bad block", "gets no blocks"})
    void theStreamGoesOnWhereItWasAndMovesLaterWhenTheTargetFirst(String how) {
        StubWorker target = target(Role.DECODE);
        var generate = target.onGenerate;
        var send = old.onPrefill;
        target.onGenerate = request -> switch (holds().size() > 1 ? "works" : how) {
            case "never admits" -> Flux.never();
            case "is overloaded" -> fails(Code.OVERLOADED);
            case "dies" -> Flux.just(new DecodeEvent.Admitted(0, 1));
            default -> generate.apply(request);
        };
        old.onPrefill = request -> {
            if (holds().size() > 1) {
                return send.apply(request);
            }
            if (how.equals("gets a bad block")) {
                StubTickets.damage(request.ticket());
            }
            return Flux.just(new PrefillEvent.Done());
        };
        drainMidAnswer("routing.progress-timeout=3s");

        Report report = finished();

        assertThat(holds()).containsExactly(true, false, true);
        assertThat(report.attempts()).isEqualTo(1);
        assertThat(bench.count("baton.moves", "outcome", "abandoned")).isEqualTo(1);
        assertThat(bench.count("baton.moves", "outcome", "moved")).isEqualTo(1);
    }

    @Test
    void whenTheOldWorkerDiesMidMoveTheStreamIsResumed() {
        target(Role.DECODE);
        old.onPrefill = request -> Flux.never();
        drainMidAnswer();
        until(() -> old.received(PrefillRequest.class).size() == 1);

        old.close();

        assertThat(finished().attempts()).isEqualTo(2);
        assertThat(bench.count("baton.moves", "outcome", "abandoned")).isEqualTo(1);
        assertThat(bench.count("baton.resumptions")).isEqualTo(1);
    }

    @Test
    void theLastDecodeWorkersStreamGoesToAPrefillWorkerEvenOnTheSameCores() {
        target(Role.PREFILL).corePool = "host";
        old.corePool = "host";
        drainMidAnswer();

        assertThat(finished().decodeWorker()).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"routing.lend-workers=false", "routing.remote-prefill=never"})
    void withoutLendingAPrefillWorkerIsNoTarget(String setting) {
        target(Role.PREFILL);
        drainMidAnswer(setting);
        staysWhereItIs();

        finishOnOld('c');

        assertThat(finished().decodeWorker()).isEqualTo("old");
    }

    @Test
    void aWorkerWithAnotherKvFormatIsNoTarget() {
        target(Role.DECODE).fingerprint = StubWorker.fingerprint("stub-weights", "q8_0");
        drainMidAnswer();
        staysWhereItIs();

        finishOnOld('c');

        assertThat(finished().decodeWorker()).isEqualTo("old");
    }

    @Test
    void aLentPrefillWorkerGivesItsStreamToADecodeWorker() {
        StubWorker lent = bench.prefill("lent");
        bench.prefill("busier").load = BUSY;
        old.load = new WorkerStatus.Load(0, 16_384, 3, 0, 3, 0, 0, Map.of());
        old.answer = says(ANSWER);
        lent.answer = request -> oldStream.asFlux();
        lent.onHold = hold -> oldSays(new DecodeEvent.Held());
        oldSays(token('a'), new DecodeEvent.MoveWanted());
        bench.start();
        generation = bench.generate(SHORT);
        done = generation.events().doOnNext(events::add).then().toFuture();

        assertThat(finished())
                .extracting(Report::prefillWorker, Report::decodeWorker)
                .containsExactly("lent", "old");
    }
}
