package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.placement.Placement;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Where a request enters the cluster. */
@Component
public final class Router {
    private final Services services;

    @Autowired
    Router(Engine engine, Placement placement, RoutingSettings settings, MeterRegistry registry) {
        this(engine, placement, settings, registry, Schedulers.parallel());
    }

    Router(Engine engine, Placement placement, RoutingSettings settings, MeterRegistry registry, Scheduler timer) {
        Bulkhead bulkhead = Bulkhead.of(
                "requests",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(settings.maxRequests())
                        .maxWaitDuration(Duration.ZERO)
                        .build());
        Gauge.builder(
                        "baton.open.requests",
                        () -> settings.maxRequests() - bulkhead.getMetrics().getAvailableConcurrentCalls())
                .register(registry);
        services = new Services(engine, placement, bulkhead, new RoutingMetrics(registry), settings, timer);
    }

    /** An option that the model's engine cannot honour, for which the request must be refused. */
    public Optional<Lack> lack(GenerationRequest request) {
        return services.engine().lack(request);
    }

    /** Nothing happens until {@link Generation#events()} is subscribed to. */
    public Generation generate(GenerationRequest request) {
        boolean noPrompt =
                request.prompts().isEmpty() || request.prompts().stream().anyMatch(prompt -> prompt.length == 0);
        if (noPrompt || request.maxTokens() < 0 || request.choices() < 1) {
            throw ClusterException.invalid("A request needs a prompt, a choice and a token limit");
        }
        return new Generation(services, request);
    }

    /**
     * Each input's vector, in any order. Subscribing starts the work, and cancelling stops it. The only error is a
     * {@link ClusterException}.
     */
    public Flux<Embedding> embed(EmbeddingRequest request) {
        return Flux.create(sink -> new EmbeddingRun(services, request, sink).begin());
    }
}
