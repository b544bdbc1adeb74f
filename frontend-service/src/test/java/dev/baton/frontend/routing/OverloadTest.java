package dev.baton.frontend.routing;

import static dev.baton.frontend.Bench.PATIENCE;
import static dev.baton.frontend.Bench.QUICK_SILENCE;
import static dev.baton.frontend.Bench.SAMPLING;
import static dev.baton.frontend.Bench.SHORT;
import static dev.baton.frontend.Bench.begin;
import static dev.baton.frontend.Bench.events;
import static dev.baton.frontend.Bench.text;
import static dev.baton.frontend.Bench.until;
import static dev.baton.frontend.StubWorker.fails;
import static dev.baton.frontend.StubWorker.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static reactor.core.publisher.Sinks.EmitFailureHandler.busyLooping;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.TokenizeRequest;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerError.Code;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A worker that is busy is not a worker that is gone. */
class OverloadTest {
    @RegisterExtension
    final Bench bench = new Bench();

    private final StubWorker decode = bench.decode("d");

    private Generation list(int prompts, int choices) {
        List<int[]> ids = IntStream.range(0, prompts)
                .mapToObj(i -> StubWorker.ids("prompt " + i))
                .toList();
        return bench.generate(new GenerationRequest(
                bench.cluster().model(null),
                ids,
                100,
                SAMPLING,
                null,
                null,
                new Caller("r", null, 0),
                choices,
                false,
                false));
    }

    @Test
    void aWorkerWhosePollsTimeOutStaysReadyForAsLongAsItsStreamsFlow() {
        decode.answer = request -> Flux.never();
        bench.start(QUICK_SILENCE);
        var stream = begin(bench.generate(SHORT));
        until(() -> decode.openStreams.get() == 1);

        decode.ignoresPolls = true;
        until(() -> decode.ignored.get() >= 2);
        assertThat(bench.cluster().ready()).hasSize(1);

        stream.cancel(true);
        until(() -> bench.cluster().ready().isEmpty());
    }

    @Test
    void aStreamThatALiveWorkerIsSlowToBeginIsNotTakenForSilence() {
        var working = decode.onGenerate;
        decode.heartbeats = false;
        decode.onGenerate =
                request -> Mono.delay(Duration.ofSeconds(3)).thenMany(Flux.defer(() -> working.apply(request)));
        bench.start(QUICK_SILENCE);

        assertThat(bench.serve(SHORT).attempts()).isEqualTo(1);
    }

    @Test
    void aRushOfRequestsWaitsOutAnOpenCircuitAndItsTrials() {
        bench.start();
        for (int i = 0; i < 5; i++) {
            new Failure(FailureKind.TRANSFER, "scripted", true)
                    .settle(bench.known(decode).claim());
        }
        assertThat(bench.circuitIsOpen(decode)).isTrue();

        var rush = Stream.generate(() -> begin(bench.generate(SHORT))).limit(20).toList();

        assertThat(rush).allSatisfy(events -> assertThat(events).succeedsWithin(PATIENCE));
    }

    @Test
    void oneBusyTokenizerAmongBrokenOnesMakesA429() {
        decode.onTokenize = request -> new WorkerError(Code.OVERLOADED, "scripted");
        bench.prefill("p").onTokenize = request -> new WorkerError(Code.DRAINING, "scripted");
        bench.start();

        var tokens = bench.tokenizer()
                .tokenize(bench.cluster().model(null), new TokenizeRequest("Hi", List.of(), false), "r");

        assertThat(catchThrowableOfType(ClusterException.class, () -> tokens.block(PATIENCE))
                        .status())
                .isEqualTo(429);
    }

    @Test
    void aPromptListTakesOnePermitAndIsOneGroup() {
        decode.answer = request -> says(StubWorker.text(request.tokens())).apply(request);
        bench.start("routing.max-requests=1");

        List<GenerationEvent> events = events(list(20, 2));

        for (int choice = 0; choice < 40; choice++) {
            assertThat(text(events, choice)).isEqualTo("prompt " + choice / 2);
        }
        assertThat(bench.count("baton.requests")).isEqualTo(1);
        assertThat(decode.received(GenerateRequest.class).stream()
                        .map(GenerateRequest::owner)
                        .distinct())
                .hasSize(1);
        bench.serve(SHORT);
        assertThat(decode.received(GenerateRequest.class).stream()
                        .map(GenerateRequest::owner)
                        .distinct())
                .hasSize(2);
    }

    @Test
    void theLaterPromptsOfAnAdmittedListOutwaitAnOverload() {
        var working = decode.onGenerate;
        var refusals = new AtomicInteger();
        decode.onGenerate =
                request -> StubWorker.text(request.tokens()).equals("prompt 9") && refusals.incrementAndGet() <= 3
                        ? fails(Code.OVERLOADED)
                        : working.apply(request);
        bench.start("routing.resume-timeout=0s");

        assertThat(text(events(list(10, 1)), 9)).isEqualTo("Hello!");
    }

    @Test
    void aChoiceMayBePreemptedAnyNumberOfTimesWhileAnotherGetsOn() {
        Sinks.Many<DecodeEvent> first = Sinks.many().unicast().onBackpressureBuffer();
        Sinks.Many<Long> forwarded = Sinks.many().replay().all();
        var preemptions = new AtomicInteger();
        decode.answer = request -> {
            if (request.sampling().seed() == SAMPLING.seed()) {
                return first.asFlux();
            }
            int turn = preemptions.getAndIncrement();
            if (turn > RetryPolicy.MAX_PREEMPTIONS) {
                first.emitNext(new DecodeEvent.Finished(DecodeEvent.FinishReason.LENGTH), busyLooping(PATIENCE));
                return says("Hello!").apply(request);
            }
            first.emitNext(StubWorker.token('a'), busyLooping(PATIENCE));
            return forwarded.asFlux().elementAt(turn).thenMany(fails(Code.PREEMPTED));
        };
        bench.start();

        List<GenerationEvent> events = list(1, 2)
                .events()
                .doOnNext(event -> {
                    if (event instanceof GenerationEvent.Token token && token.choice() == 0) {
                        forwarded.emitNext(0L, busyLooping(PATIENCE));
                    }
                })
                .collectList()
                .block(PATIENCE);

        assertThat(text(events, 1)).isEqualTo("Hello!");
        assertThat(bench.count("baton.resumptions", "reason", "set_aside")).isEqualTo(RetryPolicy.MAX_PREEMPTIONS + 1);
    }
}
