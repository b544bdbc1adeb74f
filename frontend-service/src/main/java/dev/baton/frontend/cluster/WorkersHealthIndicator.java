package dev.baton.frontend.cluster;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Part of readiness, and not of liveness: restarting a frontend brings no worker back. */
@Component
final class WorkersHealthIndicator implements ReactiveHealthIndicator {
    private final Cluster cluster;

    WorkersHealthIndicator(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Mono<Health> health() {
        return Mono.just((cluster.healthy() ? Health.up() : Health.outOfService()).build());
    }
}
