package dev.baton.frontend.usage;

import dev.baton.frontend.output.Usage;
import dev.baton.frontend.routing.Report;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;

/** The meters by model and tenant. Both labels come from the settings and the workers, never from a request. Thread-safe. */
final class UsageMetrics {
    /** Later pairs of model and tenant are counted together. */
    static final int MAX_PAIRS = 256;

    /** No tenant's name begins so. */
    private static final Tags OTHERS = Tags.of("model", "(other)", "tenant", "(other)");

    private static final Duration[] BUCKETS = LongStream.of(
                    10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 120_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Set<Tags> pairs = new HashSet<>();

    UsageMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    void record(Outcome outcome) {
        Tags tags = bounded(Tags.of(
                "model", Objects.requireNonNullElse(outcome.model(), ""),
                "tenant", Objects.requireNonNullElse(outcome.tenant(), "")));
        registry.counter("baton.usage.requests", tags.and("status", Integer.toString(outcome.status())))
                .increment();
        Usage usage = outcome.usage();
        if (usage == null) {
            return;
        }
        count(tags, "prompt", usage.promptTokens());
        count(tags, "cached", usage.cachedTokens());
        count(tags, "generated", usage.completionTokens());
        time("baton.usage.duration", tags, outcome.total());
        Report report = outcome.report();
        if (report != null && !report.firstToken().isZero()) {
            time("baton.usage.time.to.first.token", tags, report.firstToken());
        }
    }

    private synchronized Tags bounded(Tags pair) {
        if (pairs.size() < MAX_PAIRS) {
            pairs.add(pair);
        }
        return pairs.contains(pair) ? pair : OTHERS;
    }

    private void count(Tags tags, String kind, int tokens) {
        registry.counter("baton.usage.tokens", tags.and("kind", kind)).increment(tokens);
    }

    private void time(String name, Tags tags, Duration time) {
        Timer.builder(name)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry)
                .record(time);
    }
}
