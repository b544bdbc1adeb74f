package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Explains why a worker has no partner. */
public final class Pairing {
    private Pairing() {}

    /** Those of the workers that have no partner among them, each with the reason. An embedding model needs none. */
    public static Map<Worker, String> mismatches(List<Worker> workers) {
        List<Worker> pairing =
                workers.stream().filter(worker -> !worker.card().embeds()).toList();
        Map<Worker, String> mismatches = new LinkedHashMap<>();
        for (Worker worker : pairing) {
            List<WorkerStatus> peers = pairing.stream()
                    .filter(other -> couldPair(worker, other))
                    .map(Worker::status)
                    .toList();
            mismatch(worker.status(), peers).ifPresent(reason -> mismatches.put(worker, reason));
        }
        return mismatches;
    }

    /** Baton's own workers are all listed together, and another engine's with their model. */
    private static boolean couldPair(Worker worker, Worker other) {
        return worker.isOwn()
                ? other.isOwn()
                : !other.isOwn()
                        && worker.status().model().equals(other.status().model());
    }

    /** Empty when some worker of the other role has the same fingerprint, or when that role has no worker at all. */
    static Optional<String> mismatch(WorkerStatus worker, List<WorkerStatus> all) {
        int version = worker.fingerprint().protocolVersion();
        if (version != WorkerApi.VERSION) {
            return Optional.of(otherProtocol(version));
        }
        List<WorkerStatus> others =
                all.stream().filter(other -> other.role() != worker.role()).toList();
        if (others.stream().anyMatch(other -> other.fingerprint().equals(worker.fingerprint()))) {
            return Optional.empty();
        }
        // One that serves the same name is the partner that the operator meant.
        return others.stream()
                .min(Comparator.comparing((WorkerStatus other) -> !other.model().equals(worker.model()))
                        .thenComparing(WorkerStatus::id))
                .flatMap(other -> worker.fingerprint()
                        .difference(other.fingerprint())
                        .map(field -> "not paired with %s: %s".formatted(other.id(), field)));
    }

    static String otherProtocol(int version) {
        return "not usable by this frontend: protocol_version differs: %d against %d"
                .formatted(version, WorkerApi.VERSION);
    }
}
