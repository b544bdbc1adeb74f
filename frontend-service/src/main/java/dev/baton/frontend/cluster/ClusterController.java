package dev.baton.frontend.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The routes that tell how the cluster is. */
@RestController
final class ClusterController {
    private static final Duration LIVE_TIMEOUT = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final ApplicationAvailability availability;

    ClusterController(Cluster cluster, ApplicationAvailability availability) {
        this.cluster = cluster;
        this.availability = availability;
    }

    @GetMapping("/health")
    ResponseEntity<Map<String, String>> health() {
        boolean ok = cluster.healthy() && availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC;
        return ResponseEntity.status(ok ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("status", ok ? "ok" : "unavailable"));
    }

    @GetMapping("/v1/cluster")
    Mono<Map<String, Object>> workers() {
        return Flux.fromIterable(cluster.endpoints())
                .flatMapSequential(this::read)
                .distinct(WorkerView::identity)
                .collectList()
                .map(ClusterController::toJson);
    }

    private Mono<WorkerView> read(Endpoint endpoint) {
        return endpoint.read()
                .timeout(LIVE_TIMEOUT)
                .map(status -> new WorkerView(endpoint, status, null))
                .onErrorResume(error -> Mono.just(new WorkerView(endpoint, null, WorkerFault.of(error))));
    }

    private static Map<String, Object> toJson(List<WorkerView> views) {
        return Map.of("workers", views.stream().map(view -> view.toJson(views)).toList());
    }
}
