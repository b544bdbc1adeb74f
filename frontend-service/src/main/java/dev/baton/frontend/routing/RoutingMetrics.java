package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Origin;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;

/** The frontend's meters. All exist from the start, so that a rate over the first event is right. */
final class RoutingMetrics {
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 2, 5, 10, 15, 20, 30, 50, 75, 100, 150, 250, 500, 750, 1000, 1500, 2500, 5000, 10_000, 20_000,
                    40_000, 80_000, 160_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    enum Outcome {
        COMPLETED,
        CANCELLED,
        INVALID,
        OVERLOADED,
        UNAVAILABLE,
        FAILED;

        static Outcome of(ClusterException error) {
            return switch (error.status()) {
                case 400 -> INVALID;
                case 429 -> OVERLOADED;
                case 503 -> UNAVAILABLE;
                default -> FAILED;
            };
        }
    }

    enum MoveOutcome {
        MOVED,
        ABANDONED
    }

    private final Timer firstToken;
    private final Timer interToken;
    private final Timer queue;
    private final Timer prefill;
    private final Counter promptTokens;
    private final Counter cachedTokens;
    private final Counter generatedTokens;
    private final Map<Origin, Counter> origins;
    private final Map<Outcome, Counter> outcomes;
    private final Map<PrefillDecision, Counter> decisions;
    private final Map<FailureKind, Counter> fallbacks;
    private final Map<FailureKind, Counter> resumptions;
    private final Map<MoveOutcome, Counter> moves;

    RoutingMetrics(MeterRegistry registry) {
        firstToken = histogram(registry, "baton.time.to.first.token");
        interToken = histogram(registry, "baton.inter.token.latency");
        queue = histogram(registry, "baton.request.queue");
        prefill = histogram(registry, "baton.request.prefill");
        promptTokens = registry.counter("baton.tokens", "kind", "prompt");
        cachedTokens = registry.counter("baton.tokens", "kind", "cached");
        generatedTokens = registry.counter("baton.tokens", "kind", "generated");
        origins = each(Origin.class, origin -> registry.counter("baton.cached.tokens", "origin", origin.label()));
        outcomes = each(Outcome.class, outcome -> registry.counter("baton.requests", "outcome", label(outcome)));
        decisions = each(
                PrefillDecision.class,
                decision -> registry.counter(
                        "baton.prefill.decisions",
                        "where",
                        decision.remote() ? "remote" : "local",
                        "reason",
                        label(decision)));
        fallbacks =
                each(FailureKind.class, cause -> registry.counter("baton.prefill.fallbacks", "reason", label(cause)));
        moves = each(MoveOutcome.class, outcome -> registry.counter("baton.moves", "outcome", label(outcome)));
        resumptions = each(FailureKind.class, cause -> registry.counter("baton.resumptions", "reason", label(cause)));
    }

    void prefilled(Duration queued, Duration prefilling, int prompt, CachedTokens cached) {
        queue.record(queued);
        prefill.record(prefilling);
        promptTokens.increment(prompt);
        cached(cached);
    }

    void cached(CachedTokens cached) {
        cachedTokens.increment(cached.total());
        origins.forEach((origin, counter) -> counter.increment(cached.from(origin)));
    }

    void embedded(int tokens) {
        promptTokens.increment(tokens);
    }

    void firstToken(Duration wait) {
        firstToken.record(wait);
    }

    void nextToken(long gapNanos) {
        interToken.record(gapNanos, TimeUnit.NANOSECONDS);
    }

    void generated() {
        generatedTokens.increment();
    }

    void ended(Outcome outcome) {
        count(outcomes, outcome);
    }

    void decided(PrefillDecision decision) {
        count(decisions, decision);
    }

    void fellBack(FailureKind cause) {
        count(fallbacks, cause);
    }

    void resumed(FailureKind cause) {
        count(resumptions, cause);
    }

    void moveEnded(MoveOutcome outcome) {
        count(moves, outcome);
    }

    private static <K> void count(Map<K, Counter> counters, K key) {
        Objects.requireNonNull(counters.get(key)).increment();
    }

    private static <K extends Enum<K>> Map<K, Counter> each(Class<K> keys, Function<K, Counter> counter) {
        var counters = new EnumMap<K, Counter>(keys);
        for (K key : keys.getEnumConstants()) {
            counters.put(key, counter.apply(key));
        }
        return counters;
    }

    private static Timer histogram(MeterRegistry registry, String name) {
        return Timer.builder(name).serviceLevelObjectives(BUCKETS).register(registry);
    }

    private static String label(Enum<?> value) {
        // Dashboards know preemption by its released label.
        return value == FailureKind.PREEMPTED ? "set_aside" : value.name().toLowerCase(Locale.ROOT);
    }
}
