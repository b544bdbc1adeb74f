package dev.baton.frontend.placement;

import static dev.baton.frontend.Bench.LONG;
import static dev.baton.frontend.Bench.SAMPLING;
import static dev.baton.frontend.Bench.SHORT;
import static dev.baton.frontend.Bench.events;
import static dev.baton.frontend.Bench.failure;
import static dev.baton.frontend.Bench.polled;
import static dev.baton.frontend.Bench.until;
import static dev.baton.frontend.StubWorker.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.routing.Caller;
import dev.baton.frontend.routing.Generation;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Report;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

class PlacementTest {
    @RegisterExtension
    final Bench bench = new Bench();

    private static WorkerStatus.Load running(int requests) {
        return new WorkerStatus.Load(0, 16_384, requests, 0, requests, 0, 0, Map.of());
    }

    private Report serve(String model, String prompt, String salt) {
        Generation generation = bench.generate(new GenerationRequest(
                bench.cluster().model(model),
                List.of(StubWorker.ids(prompt)),
                1000,
                SAMPLING,
                salt,
                RemotePrefill.ALWAYS,
                new Caller("r", null, 0),
                1,
                false,
                false));
        events(generation);
        return generation.report();
    }

    private static List<String> route(Report report) {
        return List.of(report.prefillWorker(), report.decodeWorker());
    }

    private void twoOfEach(String... settings) {
        bench.prefill("p0");
        bench.prefill("p1");
        bench.decode("d0");
        bench.decode("d1");
        bench.start(settings);
    }

    @Test
    void aSharedPrefixReturnsToBothWorkersThatHaveIt() {
        twoOfEach();
        List<String> first = route(serve(null, LONG, null));

        assertThat(route(serve(null, LONG + "more", null))).isEqualTo(first);
        assertThat(route(serve(null, "other" + LONG, null))).doesNotContainAnyElementsOf(first);
    }

    @Test
    void anotherSaltSharesNoPrefix() {
        twoOfEach();

        assertThat(route(serve(null, LONG, "a"))).doesNotContainAnyElementsOf(route(serve(null, LONG, "b")));
    }

    @Test
    void roundRobinIgnoresTheCache() {
        twoOfEach("routing.policy=round-robin");
        List<String> first = route(serve(null, LONG, null));

        assertThat(route(serve(null, LONG, null))).doesNotContainAnyElementsOf(first);
        assertThat(route(serve(null, LONG, null))).isEqualTo(first);
    }

    @Test
    void theNextTurnGoesToTheWorkerThatGeneratedTheLast() {
        List.of(bench.decode("d0"), bench.decode("d1")).forEach(worker -> worker.answer = says("y".repeat(200)));
        bench.start();
        String first = bench.serve(SHORT).decodeWorker();

        assertThat(bench.serve(SHORT + "y".repeat(200) + "And?").decodeWorker()).isEqualTo(first);
    }

    @Test
    void enoughLoadOutweighsACachedPrefix() {
        Map<String, StubWorker> decoders = Map.of("d0", bench.decode("d0"), "d1", bench.decode("d1"));
        bench.start("routing.remote-prefill=never");
        StubWorker cached = decoders.get(bench.serve(LONG).decodeWorker());

        cached.load = running(1);
        polled(cached);
        assertThat(bench.serve(LONG).decodeWorker()).isEqualTo(cached.id);

        cached.load = running(8);
        polled(cached);
        assertThat(bench.serve(LONG).decodeWorker()).isNotEqualTo(cached.id);
    }

    @Test
    void aBurstSpillsOverFromTheCachedWorkerThoughNoPollShowsIt() {
        List<StubWorker> decoders = List.of(bench.decode("d0"), bench.decode("d1"));
        bench.start("routing.remote-prefill=never");
        bench.serve(LONG);
        decoders.forEach(worker -> worker.answer = request -> Flux.never());

        List<Disposable> clients = Stream.generate(
                        () -> bench.generate(LONG).events().subscribe())
                .limit(10)
                .toList();

        until(() -> decoders.stream()
                        .mapToInt(
                                worker -> worker.received(GenerateRequest.class).size())
                        .sum()
                == 11);
        assertThat(decoders).allSatisfy(worker -> assertThat(worker.calls).isNotEmpty());
        clients.forEach(Disposable::dispose);
    }

    @Test
    void anIdlePrefillWorkerGeneratesHalfOfEightStreamsFromTheirOwnPrompts() {
        List<StubWorker> workers = List.of(bench.prefill("p"), bench.decode("d"));
        workers.forEach(worker -> worker.answer = request -> Flux.never());
        bench.start();

        var streams = IntStream.range(0, 8)
                .mapToObj(i -> Bench.begin(bench.generate(SHORT + i)))
                .toList();

        until(() -> bench.count("baton.prefill.decisions") == 8);
        assertThat(bench.count("baton.prefill.decisions", "reason", "lent_prefill"))
                .isEqualTo(4);
        assertThat(workers)
                .allSatisfy(worker -> assertThat(worker.received(GenerateRequest.class))
                        .extracting(GenerateRequest::source)
                        .hasSize(4)
                        .containsOnly(PromptSource.LOCAL));
        streams.forEach(stream -> stream.cancel(true));
    }

    @Test
    void aRestartedWorkerIsNotThoughtToHaveItsOldCache() {
        Map<String, StubWorker> decoders = Map.of("d0", bench.decode("d0"), "d1", bench.decode("d1"));
        bench.start();
        StubWorker restarted = decoders.get(bench.serve(LONG).decodeWorker());
        restarted.incarnation = "second";
        restarted.load = running(1);
        polled(restarted);

        assertThat(bench.serve(LONG).decodeWorker()).isNotEqualTo(restarted.id);
    }

    @Test
    void eachGenerationPairsWithinItself() {
        bench.prefill("p-old");
        bench.decode("d-old");
        List.of(bench.prefill("p-new"), bench.decode("d-new"))
                .forEach(worker -> worker.fingerprint = StubWorker.fingerprint("stub-weights", "q8_0"));
        bench.start();

        assertThat(IntStream.range(0, 4)
                        .mapToObj(i -> route(bench.serve(i + LONG)))
                        .distinct())
                .containsExactlyInAnyOrder(List.of("p-old", "d-old"), List.of("p-new", "d-new"));
    }

    @Test
    void eachModelIsServedByItsOwnWorkers() {
        bench.prefill("p");
        bench.decode("d");
        for (StubWorker worker : List.of(bench.prefill("p-other"), bench.decode("d-other"))) {
            worker.model = "other";
            worker.fingerprint = StubWorker.fingerprint("other-weights", "f16");
        }
        bench.start();

        for (int i = 0; i < 2; i++) {
            assertThat(route(serve("other", i + LONG, null))).containsExactly("p-other", "d-other");
        }
        assertThat(route(serve("stub", LONG, null))).containsExactly("p", "d");
    }

    @Test
    void aPromptGoesOnlyToWorkersThatItFits() {
        bench.prefill("p-small").contextLimit = 999;
        bench.prefill("p-large").contextLimit = 1000;
        bench.decode("d-small").contextLimit = 1000;
        bench.decode("d-large").contextLimit = 1002;
        bench.start("routing.remote-prefill=always", "routing.policy=round-robin");

        for (int i = 0; i < 2; i++) {
            assertThat(route(bench.serve(LONG))).containsExactly("p-large", "d-large");
        }
        assertThat(bench.serve(LONG + "1").prefillWorker()).isNull();
        assertThat(failure(bench.generate(LONG + "12")).code()).isEqualTo("context_length_exceeded");
    }

    @Test
    void aRequestOverridesTheSettingAndEachDecisionIsCountedByItsReason() {
        StubWorker prefill = bench.prefill("p");
        bench.decode("d");
        bench.start();

        bench.serve("a".repeat(63));
        events(bench.generate(LONG, 9, 1, RemotePrefill.NEVER));
        assertThat(prefill.calls).isEmpty();
        bench.serve("b".repeat(64));
        events(bench.generate(SHORT, 9, 1, RemotePrefill.ALWAYS));
        assertThat(prefill.calls).hasSize(2);

        for (String reason : List.of("short", "never", "unmeasured", "always")) {
            assertThat(bench.count("baton.prefill.decisions", "reason", reason))
                    .as(reason)
                    .isEqualTo(1);
        }
    }

    @Test
    void aShortPromptBesideAStreamOnASlowDecodeWorkerGoesRemote() {
        bench.prefill("p");
        bench.decode("d").load = new WorkerStatus.Load(0, 16_384, 1, 0, 1, 0, 100, Map.of());
        bench.start("routing.lend-workers=false");

        assertThat(bench.serve("a".repeat(40)).prefillWorker()).isEqualTo("p");
    }

    @Test
    void aSlowLinkIsProbedAndThenAvoided() {
        StubWorker prefill = bench.prefill("p");
        StubWorker decode = bench.decode("d");
        prefill.load = new WorkerStatus.Load(0, 16_384, 0, 0, 0, 0, 1000, Map.of(decode.incarnation, 1000.0));
        bench.start();

        assertThat(bench.serve("a" + LONG).prefillWorker()).isEqualTo("p");
        assertThat(bench.serve("b" + LONG).prefillWorker()).isNull();
        assertThat(bench.count("baton.prefill.decisions", "reason", "probe")).isEqualTo(1);
        assertThat(bench.count("baton.prefill.decisions", "reason", "slow_link"))
                .isEqualTo(1);
    }

    @Test
    void aPrefixThatTheDecodeWorkerTurnsOutToLackStillGoesRemote() {
        bench.prefill("p");
        StubWorker decode = bench.decode("d");
        bench.start();
        bench.serve(LONG);

        // The stub caches nothing, like a worker that has evicted the blocks.
        assertThat(bench.serve(LONG).prefillWorker()).isEqualTo("p");
        assertThat(decode.received(GenerateRequest.class).get(1).expectedCachedTokens())
                .isPositive();
    }
}
