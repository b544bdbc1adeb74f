package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.WorkerClient;
import io.github.resilience4j.bulkhead.Bulkhead;
import java.time.Duration;

/** What all requests share. */
record Services(
        WorkerClient client,
        Placement placement,
        Bulkhead bulkhead,
        RoutingMetrics metrics,
        RoutingSettings settings,
        Duration silenceTimeout) {}
