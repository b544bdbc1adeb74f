package dev.baton.worker.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What the scheduler counts and times. */
public final class WorkerMetrics {
    private final MeterRegistry registry;
    private final Timer queue;
    private final Timer prefill;
    private final Timer transfer;
    private final Counter cacheHits;
    private final Counter cacheMisses;
    private final Counter preempted;
    private final Counter drafted;
    private final Counter accepted;

    public WorkerMetrics(MeterRegistry registry) {
        this.registry = registry;
        queue = histogram("baton.queue.time", "From a request's arrival until it has its KV reservation");
        prefill = histogram("baton.prefill.time", "From a request's admission until its prompt is whole");
        transfer = histogram("baton.block.transfer.time", "From sending a block until the decode worker has it");
        cacheHits = registry.counter("baton.cache.tokens", "result", "hit");
        cacheMisses = registry.counter("baton.cache.tokens", "result", "miss");
        preempted = registry.counter("baton.requests.set.aside");
        drafted = registry.counter("baton.draft.tokens", "kind", "drafted");
        accepted = registry.counter("baton.draft.tokens", "kind", "accepted");
    }

    private Timer histogram(String name, String description) {
        return Timer.builder(name)
                .description(description)
                .publishPercentileHistogram()
                .minimumExpectedValue(Duration.ofNanos(100_000))
                .maximumExpectedValue(Duration.ofMinutes(5))
                .register(registry);
    }

    public void queued(long nanos) {
        queue.record(nanos, TimeUnit.NANOSECONDS);
    }

    public void prefilled(long nanos) {
        prefill.record(nanos, TimeUnit.NANOSECONDS);
    }

    public void transferred(long nanos) {
        transfer.record(nanos, TimeUnit.NANOSECONDS);
    }

    public void cacheLookedUp(int hitTokens, int missedTokens) {
        cacheHits.increment(hitTokens);
        cacheMisses.increment(missedTokens);
    }

    public void preempted() {
        preempted.increment();
    }

    public void drafted(int tokens, int acceptedTokens) {
        drafted.increment(tokens);
        accepted.increment(acceptedTokens);
    }

    public void blockRejected(String reason) {
        registry.counter("baton.blocks.rejected", "reason", reason).increment();
    }
}
