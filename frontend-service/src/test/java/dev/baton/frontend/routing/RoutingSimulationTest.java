package dev.baton.frontend.routing;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.baton.frontend.Bench;
import dev.baton.frontend.FakeWorkers;
import dev.baton.frontend.FakeWorkers.Fake;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.PlacementSettings;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.protocol.Role;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.BaseSubscriber;
import reactor.test.scheduler.VirtualTimeScheduler;

/**
 * Real routing and placement, on a fake clock and a {@link FakeEngine}, while workers come and go and clients stall and
 * leave. To replay a failure, run with {@code -Dbaton.test.seed=} and the seed in its message.
 */
class RoutingSimulationTest {
    private static final int SEEDS = 200;
    private static final int CLIENTS = 12;
    private static final int STORM_MILLIS = 20_000;
    private static final Logger LOG = (Logger) LoggerFactory.getLogger(Router.class.getPackageName());

    @BeforeAll
    static void leaveOutThousandsOfRetries() {
        LOG.setLevel(Level.WARN);
    }

    @AfterAll
    static void restoreTheLog() {
        LOG.setLevel(null);
    }

    @Test
    void everyRequestEndsWithItsOwnTokensInOrderAndLeavesNothingClaimed() {
        Long replay = Long.getLong("baton.test.seed");
        if (replay != null) {
            new World(replay).run();
            return;
        }
        var seen = new TreeSet<String>();
        LongStream.range(0, SEEDS).forEach(seed -> seen.addAll(new World(seed).run()));

        assertThat(seen)
                .as("what the seeds came across")
                .contains(
                        "completed",
                        "left",
                        "overloaded",
                        "no_worker",
                        "workers_died",
                        "moved",
                        "abandoned",
                        "set_aside",
                        "lent_prefill");
    }

    @Test
    void aSeedGivesTheSameRunEveryTime() {
        assertThat(new World(1).run()).isEqualTo(new World(1).run()).isNotEqualTo(new World(2).run());
    }

    private static final class World {
        private final long seed;
        private final Random random;
        private final VirtualTimeScheduler timer = VirtualTimeScheduler.create();
        private final FakeWorkers workers = new FakeWorkers(this::now);
        private final MeterRegistry meters = new SimpleMeterRegistry();
        private final FakeEngine engine;
        private final Router router;
        private final boolean calm;

        World(long seed) {
            this.seed = seed;
            random = new Random(new SplittableRandom(seed).nextLong());
            calm = seed % 5 == 0;
            engine = new FakeEngine(random, timer);
            engine.faultRate = calm ? 0 : 0.05 * random.nextDouble();
            IntStream.rangeClosed(0, random.nextInt(3)).forEach(i -> workers.add(Role.DECODE, "d" + i));
            IntStream.range(0, random.nextInt(3)).forEach(i -> workers.add(Role.PREFILL, "p" + i));
            var placement = new Placement(
                    workers::ready, new PlacementSettings(PlacementSettings.Policy.CACHE_AWARE, true), this::now);
            var settings = new RoutingSettings(RemotePrefill.AUTO, CLIENTS, Duration.ofSeconds(5));
            router = new Router(engine, placement, settings, meters, timer);
        }

        /** Returns what happened, and when. */
        List<String> run() {
            for (int millis = 0; millis < STORM_MILLIS && !calm; millis += 1000) {
                at(millis, () -> workers.all.forEach(fake -> fake.ready ^= random.nextInt(fake.ready ? 20 : 4) == 0));
            }
            timer.schedulePeriodically(() -> workers.all.forEach(Fake::poll), 1, 1, TimeUnit.SECONDS);
            List<Client> clients = Stream.generate(Client::new).limit(CLIENTS).toList();

            // Well past the longest wait that the retry policy allows.
            for (int minute = 0; minute < 30 && clients.stream().anyMatch(client -> client.outcome == null); minute++) {
                timer.advanceTimeBy(Duration.ofMinutes(1));
            }
            timer.dispose();

            clients.forEach(Client::check);
            assertThat(engine.open).as("open attempts, seed %d", seed).isEmpty();
            assertThat(meters.get("baton.open.requests").gauge().value())
                    .as("permits, seed %d", seed)
                    .isZero();
            assertThat(workers.all)
                    .as("claims, seed %d", seed)
                    .allSatisfy(fake -> assertThat(List.of(
                                    fake.worker.requests(), fake.worker.streams(), fake.worker.pendingPromptTokens()))
                            .containsOnly(0));
            return history(clients);
        }

        private List<String> history(List<Client> clients) {
            var history = new ArrayList<String>();
            clients.forEach(client -> history.addAll(List.of(client.outcome, "at " + client.endNanos)));
            Stream.of("baton.moves", "baton.resumptions", "baton.prefill.decisions")
                    .flatMap(name -> meters.get(name).counters().stream())
                    .filter(counter -> counter.count() > 0)
                    .flatMap(counter -> counter.getId().getTags().stream())
                    .map(tag -> tag.getValue())
                    .sorted()
                    .forEach(history::add);
            return history;
        }

        private long now() {
            return timer.now(TimeUnit.NANOSECONDS);
        }

        private void at(int millisFromNow, Runnable task) {
            timer.schedule(task, millisFromNow, TimeUnit.MILLISECONDS);
        }

        /** It reads one event at a time, now and then after a long pause. */
        private final class Client extends BaseSubscriber<GenerationEvent> {
            private final GenerationRequest request;
            private final Generation generation;
            private final List<GenerationEvent> events = new ArrayList<>();
            private String outcome;
            private long endNanos;

            Client() {
                List<int[]> prompts = Stream.generate(() -> random.ints(random.nextBoolean() ? 10 : 300, 1, 100)
                                .toArray())
                        .limit(random.nextInt(8) == 0 ? 10 : 1)
                        .toList();
                int choices = random.nextInt(4) == 0 ? 3 : 1;
                request = new GenerationRequest(
                        FakeWorkers.MODEL,
                        prompts,
                        1 + random.nextInt(60),
                        Bench.SAMPLING,
                        null,
                        null,
                        new Caller("r", null, 0),
                        choices,
                        false,
                        false);
                generation = router.generate(request);
                int start = random.nextInt(STORM_MILLIS / 2);
                at(start, () -> generation.events().subscribe(this));
                if (random.nextInt(6) == 0) {
                    at(start + 1 + random.nextInt(3000), this::cancel);
                }
            }

            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                request(1);
            }

            @Override
            protected void hookOnNext(GenerationEvent event) {
                events.add(event);
                if (random.nextInt(100) == 0) {
                    at(random.nextInt(30_000), () -> request(1));
                } else {
                    request(1);
                }
            }

            @Override
            protected void hookOnComplete() {
                end("completed");
            }

            @Override
            protected void hookOnError(Throwable error) {
                end(error instanceof ClusterException refusal ? refusal.code() : error.toString());
            }

            @Override
            protected void hookOnCancel() {
                end("left");
            }

            private void end(String how) {
                outcome = how;
                endNanos = now();
            }

            void check() {
                assertThat(outcome)
                        .as("how a request ended, seed %d", seed)
                        .isIn(
                                calm
                                        ? List.of("completed", "left")
                                        : List.of(
                                                "completed",
                                                "left",
                                                "overloaded",
                                                "no_worker",
                                                "workers_died",
                                                "worker_failed"));
                IntStream.range(0, request.prompts().size() * request.choices()).forEach(this::checkChoice);
            }

            private void checkChoice(int choice) {
                List<Integer> tokens = events.stream()
                        .filter(event -> event instanceof GenerationEvent.Token token && token.choice() == choice)
                        .map(event -> ((GenerationEvent.Token) event).token().id())
                        .toList();
                long finishes = events.stream()
                        .filter(event -> event instanceof GenerationEvent.Finished end && end.choice() == choice)
                        .count();
                List<Integer> whole = FakeEngine.answer(
                        request.prompts().get(choice / request.choices()),
                        request.sampling(choice).seed(),
                        request.maxTokens());

                String what = "choice %d, seed %d".formatted(choice, seed);
                assertThat(finishes).as(what).isBetween(outcome.equals("completed") ? 1L : 0L, 1L);
                assertThat(tokens)
                        .as(what)
                        .isEqualTo(
                                finishes == 1
                                        ? whole
                                        : whole.stream().limit(tokens.size()).toList());
                if (calm) {
                    assertThat(generation.report(choice).attempts()).as(what).isEqualTo(1);
                }
            }
        }
    }
}
