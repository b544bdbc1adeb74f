package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ClusterSettings;
import dev.baton.frontend.cluster.WorkerClient;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** Where a request enters the cluster. */
@Component
public final class Router {
    private final Services services;

    Router(
            Cluster cluster,
            WorkerClient client,
            ClusterSettings clusterSettings,
            RoutingSettings settings,
            MeterRegistry registry) {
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
        services = new Services(
                client,
                new Placement(cluster, settings.policy()),
                bulkhead,
                new RoutingMetrics(registry),
                settings,
                clusterSettings.routing().silenceTimeout());
    }

    /** Nothing happens until {@link Generation#events()} is subscribed to. */
    public Generation generate(GenerationRequest request) {
        if (request.prompt().length == 0 || request.maxTokens() < 1 || request.choices() < 1) {
            throw ClusterException.invalid("A request needs a prompt, and room for one token of one choice");
        }
        return new Generation(services, request);
    }
}
