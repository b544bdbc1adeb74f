package dev.baton.frontend.engines.baton;

import static dev.baton.frontend.Bench.LONG;
import static dev.baton.frontend.Bench.PATIENCE;
import static dev.baton.frontend.Bench.QUICK_SILENCE;
import static dev.baton.frontend.Bench.events;
import static dev.baton.frontend.Bench.failure;
import static dev.baton.frontend.Bench.polled;
import static dev.baton.frontend.Bench.text;
import static dev.baton.frontend.Bench.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubTickets;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.routing.Report;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.SwitchSource;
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
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class HandoverTest {
    @RegisterExtension
    final Bench bench = new Bench();

    private final AtomicInteger prefills = new AtomicInteger();

    /** The first {@code failures} calls, to whichever workers, go that way. */
    private List<StubWorker> prefillers(int count, int failures, Function<PrefillRequest, Flux<PrefillEvent>> failure) {
        return IntStream.range(0, count)
                .mapToObj(i -> {
                    StubWorker worker = bench.prefill("p" + i);
                    var working = worker.onPrefill;
                    worker.onPrefill =
                            request -> (prefills.incrementAndGet() > failures ? working : failure).apply(request);
                    return worker;
                })
                .toList();
    }

    private static Flux<PrefillEvent> refuses(Code code) {
        return Flux.just(new PrefillEvent.Failed(new WorkerError(code, "scripted")));
    }

    private static Flux<PrefillEvent> fail(String how, PrefillRequest request) {
        return switch (how) {
            case "dies" -> Flux.just(new PrefillEvent.Heartbeat());
            case "damages" -> {
                StubTickets.damage(request.ticket());
                yield Flux.never();
            }
            default -> refuses(Code.valueOf(how));
        };
    }

    private static List<PromptSource> resumes(StubWorker decode) {
        return decode.received(SwitchSource.class).stream()
                .map(SwitchSource::source)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"dies", "damages", "TRANSFER_FAILED", "OVERLOADED", "DRAINING", "TOO_LONG"})
    void anotherPrefillWorkerTakesOverFromOneThat(String how) {
        List<StubWorker> prefillers = prefillers(2, 1, request -> fail(how, request));
        StubWorker decode = bench.decode("d");
        bench.start("routing.progress-timeout=2s");

        Report report = bench.serve(LONG);

        assertThat(report.attempts()).isEqualTo(2);
        assertThat(report.transferredTokens()).isEqualTo(999);
        assertThat(resumes(decode)).containsExactly(PromptSource.REMOTE);
        assertThat(prefillers)
                .filteredOn(worker -> worker.id.equals(report.prefillWorker()))
                .singleElement()
                .satisfies(worker -> assertThat(worker.received(PrefillRequest.class)
                                .get(0)
                                .ticket()
                                .epoch())
                        .isEqualTo(2));
        assertThat(bench.count("baton.prefill.fallbacks")).isEqualTo(1);
        assertThat(bench.count("baton.prefill.decisions")).isEqualTo(1);
    }

    @Test
    void afterThreePrefillWorkersTheDecodeWorkerComputesThePromptEvenForAlways() {
        prefillers(5, 5, request -> refuses(Code.TRANSFER_FAILED));
        StubWorker decode = bench.decode("d");
        bench.start("routing.remote-prefill=always");

        Report report = bench.serve(LONG);

        assertThat(resumes(decode)).containsExactly(PromptSource.REMOTE, PromptSource.REMOTE, PromptSource.LOCAL);
        assertThat(report.prefillWorker()).isNull();
        assertThat(report.transport()).isEqualTo("none");
        assertThat(report.localReason()).isEqualTo("transfer_failed");
        assertThat(report.decodePromptTokens()).isEqualTo(1000);
    }

    @Test
    void frozenPrefillWorkersArePassedOverAndUsedAgainOnceTheyWake() {
        List<StubWorker> prefillers = prefillers(2, 0, null);
        bench.decode("d");
        bench.start(QUICK_SILENCE);
        prefillers.forEach(worker -> worker.frozen = true);

        assertThat(bench.serve(LONG).prefillWorker()).isNull();

        prefillers.get(0).frozen = false;
        polled(prefillers.get(0));
        assertThat(bench.serve("x" + LONG).prefillWorker()).isEqualTo("p0");
    }

    @Test
    void aLongPrefillThatKeepsItsHeartbeatIsLeftAlone() {
        StubWorker prefill = bench.prefill("p");
        var working = prefill.onPrefill;
        prefill.onPrefill =
                request -> Mono.delay(Duration.ofSeconds(3)).thenMany(Flux.defer(() -> working.apply(request)));
        bench.decode("d");
        bench.start(QUICK_SILENCE, "routing.progress-timeout=2s");

        assertThat(bench.serve(LONG).attempts()).isEqualTo(1);
    }

    @Test
    void aPromptThatKillsTwoPrefillWorkersIsKeptFromTheRest() {
        prefillers(3, 3, request -> fail("dies", request));
        StubWorker decode = bench.decode("d");
        bench.start();

        assertThat(failure(bench.generate(LONG)).code()).isEqualTo("workers_died");
        assertThat(prefills).hasValue(2);
        assertThat(resumes(decode)).containsExactly(PromptSource.REMOTE);
    }

    @Test
    void whenTheDecodeWorkerDiesDuringPrefillThatPrefillIsCancelled() {
        StubWorker prefill = prefillers(1, 1, request -> Flux.never()).get(0);
        List<StubWorker> decoders = List.of(bench.decode("d0"), bench.decode("d1"));
        bench.start();
        var events = bench.generate(LONG).events().collectList().toFuture();
        until(() -> prefill.openStreams.get() == 1);

        decoders.get(decoders.get(0).calls.isEmpty() ? 1 : 0).close();

        assertThat(events)
                .succeedsWithin(PATIENCE)
                .satisfies(all -> assertThat(text(all, 0)).isEqualTo("Hello!"));
        until(() -> prefill.openStreams.get() == 0);
    }

    @Test
    void aWorkerThatKeepsFailingIsLeftOutUntilItsCircuitLetsATrialThrough() {
        prefillers(1, 5, request -> refuses(Code.TRANSFER_FAILED));
        bench.decode("d");
        bench.start("routing.remote-prefill=always");
        for (int i = 0; i < 5; i++) {
            bench.serve(LONG);
        }

        assertThat(bench.cluster().ready())
                .filteredOn(worker -> worker.id().equals("p0"))
                .singleElement()
                .satisfies(worker -> assertThat(worker.claim()).isNull());
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .until(() -> bench.serve(LONG).prefillWorker() != null);
        assertThat(prefills).hasValue(6);
    }
}
