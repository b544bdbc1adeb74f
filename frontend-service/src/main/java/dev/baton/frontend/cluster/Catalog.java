package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerStatus;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Model names. It remembers those whose workers are gone, so that their requests never get another model's answer. */
final class Catalog {
    private static final Logger log = LoggerFactory.getLogger(Catalog.class);
    private static final int MAX_NAMES = 1024;
    private static final int MAX_QUOTED_CHARS = 200;

    private final NavigableSet<String> seen = new ConcurrentSkipListSet<>();
    private final Set<String> doubted = new HashSet<>();

    private volatile Naming naming;

    Catalog(Naming naming) {
        this.naming = naming;
    }

    void rename(Naming next) {
        naming = next;
    }

    /** To the model of each. */
    Map<String, String> aliases() {
        return naming.aliases();
    }

    /** Warns once of each name in the settings that no worker has had, since its settings would be lost unnoticed. */
    synchronized void doubtUnseen() {
        Naming now = naming;
        for (String name : now.configured()) {
            if (!seen.contains(name) && !now.outside().contains(name) && doubted.add(name)) {
                log.warn("The settings name the model {}, but the workers serve {}", name, String.join(", ", seen));
            }
        }
    }

    void saw(String name) {
        if (seen.add(name) && seen.size() > MAX_NAMES) {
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
        String name = resolve(requested == null || requested.isEmpty() ? null : requested, ready);
        return served(name, ready)
                .orElseThrow(() ->
                        ClusterException.unavailable("The model '" + name + "' has no ready worker that could answer"));
    }

    private String resolve(@Nullable String requested, List<Worker> ready) {
        Naming now = naming;
        if (requested != null && now.aliases().containsKey(requested)) {
            return now.aliases().get(requested);
        }
        if (requested != null && (seen.contains(requested) || now.configured().contains(requested))) {
            return requested;
        }
        var names = new TreeSet<>(now.outside());
        ready.forEach(worker -> names.add(worker.status().model()));
        if (requested == null || !now.strict()) {
            if (now.defaultModel() != null) {
                return now.defaultModel();
            }
            if (names.size() == 1) {
                return names.first();
            }
        }
        if (names.isEmpty()) {
            throw ClusterException.unavailable("No worker is ready");
        }
        names.addAll(now.aliases().keySet());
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
