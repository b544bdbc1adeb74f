package dev.baton.worker.schedule;

import dev.baton.protocol.Owner;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Whose prompts are read next: those of the highest priority, and among them those of the tenant that has lately had the
 * least time. So a tenant that has been quiet gets whole batches at once, and two busy ones get half of the time each.
 */
final class Turns {
    /** Past time counts half after this long, which is also the longest that a newcomer keeps a busy tenant waiting. */
    private static final Duration HALF_LIFE = Duration.ofSeconds(10);

    /** Tenants whose times are this close share a batch, so that many small users do not need one each. */
    private static final Duration LEVEL = Duration.ofMillis(100);

    private static final Duration FORGOTTEN = Duration.ofMillis(1);

    private final LongSupplier clock;
    private final Map<Long, Double> usedNanos = new HashMap<>();

    private long fadedAt;

    Turns(LongSupplier clock) {
        this.clock = clock;
        this.fadedAt = clock.getAsLong();
    }

    Comparator<Owner> order() {
        return Comparator.comparingInt(Owner::priority).reversed().thenComparingDouble(this::used);
    }

    /** Those of the prompts that may be in the next batch, in the same order. */
    List<Sequence> due(List<Sequence> prompts) {
        if (prompts.isEmpty()) {
            return prompts;
        }
        fade();
        Owner first = prompts.stream().map(Sequence::owner).min(order()).orElseThrow();
        return prompts.stream()
                .filter(prompt -> prompt.owner().priority() == first.priority()
                        && used(prompt.owner()) <= used(first) + (double) LEVEL.toNanos())
                .toList();
    }

    /** Divides a batch's time among its prompts' tenants. */
    void record(List<BatchPlan.Chunk> chunks, long nanos) {
        double tokens = chunks.stream().mapToInt(BatchPlan.Chunk::tokens).sum();
        for (BatchPlan.Chunk chunk : chunks) {
            usedNanos.merge(chunk.sequence().owner().tenant(), chunk.tokens() / tokens * (double) nanos, Double::sum);
        }
    }

    private double used(Owner owner) {
        return usedNanos.getOrDefault(owner.tenant(), 0.0);
    }

    private void fade() {
        long now = clock.getAsLong();
        double left = Math.pow(0.5, (double) (now - fadedAt) / (double) HALF_LIFE.toNanos());
        fadedAt = now;
        usedNanos.replaceAll((tenant, nanos) -> nanos * left);
        usedNanos.values().removeIf(nanos -> nanos < (double) FORGOTTEN.toNanos());
    }
}
