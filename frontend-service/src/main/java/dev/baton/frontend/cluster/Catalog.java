package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerStatus;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/** Model names. It remembers those whose workers are gone, so that their requests never get another model's answer. */
final class Catalog {
    private static final int MAX_NAMES = 1024;
    private static final int MAX_QUOTED_CHARS = 200;

    private final boolean strict;
    private final NavigableSet<String> seen = new ConcurrentSkipListSet<>();

    Catalog(boolean strict) {
        this.strict = strict;
    }

    void saw(String name) {
        if (seen.add(name) && seen.size() > MAX_NAMES) {
            // Safe: with several names known, a forgotten one is a 404.
            seen.pollFirst();
        }
    }

    static List<ServedModel> served(List<Worker> ready) {
        return ready.stream()
                .map(worker -> worker.status().model())
                .distinct()
                .sorted()
                .flatMap(name -> served(name, ready).stream())
                .toList();
    }

    ServedModel find(@Nullable String requested, List<Worker> ready) {
        String name = resolve(requested == null || requested.isEmpty() ? null : requested);
        return served(name, ready)
                .orElseThrow(() ->
                        ClusterException.unavailable("The model '" + name + "' has no ready worker that could answer"));
    }

    private String resolve(@Nullable String requested) {
        if (requested != null && seen.contains(requested)) {
            return requested;
        }
        List<String> names = List.copyOf(seen);
        if (names.isEmpty()) {
            throw ClusterException.unavailable("No worker is ready yet");
        }
        if (names.size() == 1 && (requested == null || !strict)) {
            return names.get(0);
        }
        String known = String.join(", ", names);
        if (requested == null) {
            throw ClusterException.invalid("'model' must name one of: " + known);
        }
        String quoted = requested.substring(0, Math.min(requested.length(), MAX_QUOTED_CHARS));
        throw new ClusterException(
                404, "model_not_found", "The model '" + quoted + "' does not exist. Known: " + known, null);
    }

    /** Of two sets of weights under one name, the one with the least busy worker. */
    private static Optional<ServedModel> served(String name, List<Worker> ready) {
        List<Worker> servers = ready.stream()
                .filter(worker ->
                        worker.canAnswerAmong(ready) && worker.status().model().equals(name))
                .toList();
        return servers.stream()
                .min(Comparator.comparing((Worker worker) -> !worker.trusted()).thenComparingInt(Worker::requests))
                .map(chosen -> {
                    String weights = chosen.status().fingerprint().weights();
                    int contextLimit = servers.stream()
                            .map(Worker::status)
                            .filter(status -> status.fingerprint().weights().equals(weights))
                            .mapToInt(WorkerStatus::contextLimit)
                            .max()
                            .orElseThrow();
                    return new ServedModel(name, chosen.profile().engine(), weights, chosen.card(), contextLimit);
                });
    }
}
