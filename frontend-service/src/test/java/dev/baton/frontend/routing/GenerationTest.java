package dev.baton.frontend.routing;

import static dev.baton.frontend.Bench.LONG;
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
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.TokenizeRequest;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerError.Code;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class GenerationTest {
    @RegisterExtension
    final Bench bench = new Bench();

    @Test
    void aLongPromptGoesThroughBothRolesAndSaysSo() {
        StubWorker prefill = bench.prefill("p");
        StubWorker decode = bench.decode("d");
        bench.start();
        Generation generation = bench.generate(LONG);

        List<GenerationEvent> events = events(generation);

        assertThat(events)
                .startsWith(new GenerationEvent.Admitted())
                .endsWith(new GenerationEvent.Finished(0, FinishReason.STOP));
        assertThat(text(events, 0)).isEqualTo("Hello!");
        Report report = generation.report();
        assertThat(report)
                .isEqualTo(new Report(
                        "p",
                        "d",
                        "tcp",
                        999,
                        999 * 1024,
                        1,
                        1,
                        0,
                        0,
                        CachedTokens.NONE,
                        report.queue(),
                        report.prefill(),
                        report.firstToken(),
                        null,
                        List.of(new Report.Stage("d", Report.Arrival.STARTED, 0))));
        assertThat(report.firstToken()).isGreaterThanOrEqualTo(report.queue().plus(report.prefill()));
        assertThat(List.of(prefill, decode))
                .allSatisfy(worker -> assertThat(worker.calls.get(0).headers().get(WorkerApi.REQUEST_ID_HEADER))
                        .isEqualTo("request-1"));
        assertThat(bench.count("baton.requests", "outcome", "completed")).isEqualTo(1);
        assertThat(bench.count("baton.tokens", "kind", "generated")).isEqualTo(7);
        assertThat(bench.meters.get("baton.time.to.first.token").timer().count())
                .isEqualTo(1);
        assertThat(bench.meters.get("baton.inter.token.latency").timer().count())
                .isEqualTo(6);
    }

    @Test
    void cachedTokensNeverExceedThePrompt() {
        StubWorker decode = bench.decode("d");
        decode.onGenerate = request -> Flux.<DecodeEvent>just(
                        new DecodeEvent.Admitted(0, 1),
                        new DecodeEvent.Prefilled("none", 0, 0, 1, new CachedTokens(64, 0, 0)))
                .concatWith(decode.answer.apply(request));
        bench.start();

        assertThat(bench.serve(SHORT).cachedTokens().total()).isEqualTo(SHORT.length());
    }

    @Test
    void choicesShareOnePrefillOnOneWorkerAndHaveTheirOwnSeeds() {
        StubWorker prefill = bench.prefill("p");
        List<StubWorker> decoders = List.of(bench.decode("d1"), bench.decode("d2"));
        decoders.forEach(worker -> worker.cachesAsExpected = true);
        bench.start("routing.policy=round-robin");
        Generation generation = bench.generate("x".repeat(65), 100, 3, RemotePrefill.ALWAYS);

        List<GenerationEvent> events = events(generation);

        assertThat(IntStream.range(0, 3).mapToObj(choice -> text(events, choice)))
                .containsExactly("Hello!", "Hello!", "Hello!");
        assertThat(events)
                .filteredOn(GenerationEvent.Admitted.class::isInstance)
                .hasSize(1);
        assertThat(prefill.calls).hasSize(1);
        assertThat(decoders)
                .filteredOn(worker -> !worker.calls.isEmpty())
                .singleElement()
                .satisfies(worker -> assertThat(worker.received(GenerateRequest.class))
                        .extracting(request -> request.sampling().seed())
                        .hasSize(3)
                        .doesNotHaveDuplicates()
                        .startsWith(SAMPLING.seed()));
    }

    @Test
    void cancellingOneChoiceLeavesTheOthers() {
        StubWorker decode = bench.decode("d");
        decode.answer = request -> request.sampling().seed() == SAMPLING.seed()
                ? says("abc").apply(request).take(3).concatWith(Flux.never())
                : says("other").apply(request);
        bench.start();
        Generation generation = bench.generate(SHORT, 100, 2, null);

        List<GenerationEvent> events = generation
                .events()
                .doOnNext(event -> {
                    if (event instanceof GenerationEvent.Token token && token.choice() == 0) {
                        generation.cancel(0);
                    }
                })
                .collectList()
                .block(PATIENCE);

        assertThat(text(events, 0)).isEqualTo("a");
        assertThat(text(events, 1)).isEqualTo("other");
        assertThat(events)
                .filteredOn(GenerationEvent.Finished.class::isInstance)
                .containsExactly(new GenerationEvent.Finished(1, FinishReason.STOP));
        assertThat(bench.count("baton.requests", "outcome", "completed")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queued", "prefill", "decode"})
    void aClientThatLeavesClosesEveryWorkerStream(String phase) {
        StubWorker prefill = bench.prefill("p");
        StubWorker decode = bench.decode("d");
        switch (phase) {
            case "queued" -> decode.onGenerate = request -> Flux.never();
            case "prefill" -> prefill.onPrefill = request -> Flux.never();
            default ->
                decode.answer =
                        request -> Flux.<DecodeEvent>just(StubWorker.token('a')).concatWith(Flux.never());
        }
        bench.start();
        Generation generation = bench.generate(LONG);
        Disposable client = generation.events().subscribe();
        until(() -> switch (phase) {
            case "queued" -> decode.openStreams.get() == 1;
            case "prefill" -> prefill.openStreams.get() == 1;
            default -> !generation.report().firstToken().isZero();
        });

        client.dispose();

        until(() -> decode.openStreams.get() + prefill.openStreams.get() == 0);
        assertThat(bench.count("baton.requests", "outcome", "cancelled")).isEqualTo(1);
    }

    @Test
    void aSlowReaderHoldsBackItsOwnStreamAloneAndIsNotTakenForSilence() {
        int length = 4000;
        var produced = new AtomicInteger();
        // Far more in all than the sockets between the two can hold.
        var large = new DecodeEvent.Token('a', new byte[16_384], false, null);
        StubWorker decode = bench.decode("d");
        decode.answer = request -> request.maxTokens() < length
                ? says("Hello!").apply(request)
                : Flux.range(0, length)
                        .<DecodeEvent>map(i -> large)
                        .doOnNext(token -> produced.incrementAndGet())
                        .concatWithValues(new DecodeEvent.Finished(DecodeEvent.FinishReason.LENGTH));
        bench.start(QUICK_SILENCE);
        Generation slow = bench.generate(SHORT, length, 1, null);

        StepVerifier.create(slow.events(), 2)
                .expectNextCount(2)
                .thenAwait(Duration.ofSeconds(3))
                .then(() -> assertThat(text(events(bench.generate(SHORT)), 0)).isEqualTo("Hello!"))
                .then(() -> assertThat(produced.get()).isLessThan(length / 2))
                .thenRequest(Long.MAX_VALUE)
                .expectNextCount(length)
                .expectComplete()
                .verify(PATIENCE);
        assertThat(slow.report().attempts()).isEqualTo(1);
    }

    @Test
    void aFullFrontendRefusesWithRetryAfterUntilARequestEnds() {
        StubWorker decode = bench.decode("d");
        decode.answer = request -> Flux.never();
        bench.start("routing.max-requests=1");
        Disposable first = bench.generate(SHORT).events().subscribe();

        ClusterException refusal = failure(bench.generate(SHORT));

        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.retryAfter()).isPresent();
        first.dispose();
        until(() -> bench.meters.get("baton.open.requests").gauge().value() == 0);
        decode.answer = says("Hello!");
        assertThat(bench.serve(SHORT).decodeWorker()).isEqualTo("d");
    }

    @Test
    void whenEveryWorkerIsOverloadedEachIsAskedOnceAndTheClientGets429() {
        List<StubWorker> decoders = List.of(bench.decode("d1"), bench.decode("d2"));
        decoders.forEach(worker -> worker.onGenerate = request -> fails(Code.OVERLOADED));
        bench.start();

        ClusterException refusal = failure(bench.generate(SHORT));

        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.retryAfter()).isPresent();
        assertThat(decoders).allSatisfy(worker -> assertThat(worker.calls).hasSize(1));
    }

    @Test
    void aRequestThatAWorkerCallsInvalidIsNotTriedElsewhere() {
        List<StubWorker> decoders = List.of(bench.decode("d1"), bench.decode("d2"));
        decoders.forEach(worker -> worker.onGenerate = request -> fails(Code.INVALID_REQUEST));
        bench.start();

        assertThat(failure(bench.generate(SHORT)))
                .hasMessage("scripted INVALID_REQUEST")
                .extracting(error -> ((ClusterException) error).status())
                .isEqualTo(400);
        assertThat(decoders.stream().flatMap(worker -> worker.calls.stream())).hasSize(1);
    }

    @Test
    void tokenizingMovesOnToAnotherWorkerWithTheSameWeightsOnly() {
        StubWorker frozen = bench.decode("d");
        bench.prefill("p");
        StubWorker foreign = bench.decode("foreign");
        foreign.model = "other";
        foreign.fingerprint = StubWorker.fingerprint("other-weights", "f16");
        bench.start(QUICK_SILENCE);
        ServedModel model = bench.cluster().model("stub");
        frozen.frozen = true;

        int[] ids = bench.tokenizer()
                .tokenize(model, new TokenizeRequest("Hi", List.of(), false), "r")
                .block(PATIENCE);

        assertThat(bench.tokenizer().detokenize(model, ids, "r").block(PATIENCE))
                .isEqualTo("Hi");
        assertThat(foreign.calls).isEmpty();
    }

    @Test
    void aPooledConnectionThatBreaksIsReplacedUnnoticed() {
        StubWorker decode = bench.decode("d");
        Function<TokenizeRequest, Object> working = decode.onTokenize;
        decode.onTokenize = request -> {
            decode.onTokenize = working;
            decode.dropConnections();
            return working.apply(request);
        };
        bench.start();

        var request = new TokenizeRequest("Hi", List.of(), false);
        assertThat(bench.tokenizer()
                        .tokenize(bench.cluster().model(null), request, "r")
                        .block(PATIENCE))
                .containsExactly('H', 'i');
        assertThat(decode.calls).hasSize(2);
    }

    @Test
    void textThatAWorkerWillNotTokenizeIsTheClientsFault() {
        bench.decode("d").onTokenize = request -> new WorkerError(Code.INVALID_REQUEST, "no such byte");
        bench.start();

        var tokens = bench.tokenizer()
                .tokenize(bench.cluster().model(null), new TokenizeRequest("Hi", List.of(), false), "r");

        assertThat(catchThrowableOfType(ClusterException.class, () -> tokens.block(PATIENCE))
                        .status())
                .isEqualTo(400);
    }
}
