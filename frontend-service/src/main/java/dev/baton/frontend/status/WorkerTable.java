package dev.baton.frontend.status;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The entries of {@code /v1/cluster} as lines of text. Any field may be missing, as of a worker that never answered. */
final class WorkerTable {
    private static final List<String> HEADINGS =
            List.of("WORKER", "ROLE", "STATE", "MODEL", "RUNNING", "WAITING", "KV TOKENS", "TRANSPORTS", "URL");
    private static final String NONE = "-";
    private static final String GAP = "  ";

    private final List<JsonNode> workers;

    WorkerTable(List<JsonNode> workers) {
        this.workers = workers.stream()
                .sorted(Comparator.comparing((JsonNode worker) -> text(worker, "model"))
                        .thenComparing(worker -> text(worker, "role"), Comparator.reverseOrder())
                        .thenComparing(WorkerTable::name))
                .toList();
    }

    List<String> lines() {
        List<List<String>> rows = Stream.concat(
                        Stream.of(HEADINGS), workers.stream().map(WorkerTable::row))
                .toList();
        int[] widths = IntStream.range(0, HEADINGS.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        var lines = new ArrayList<String>();
        for (List<String> row : rows) {
            lines.add(IntStream.range(0, widths.length)
                    .mapToObj(column -> row.get(column)
                            + " ".repeat(widths[column] - row.get(column).length()))
                    .collect(joining(GAP))
                    .stripTrailing());
        }
        return lines;
    }

    /** One line for each worker that needs attention. */
    List<String> troubles() {
        return workers.stream()
                .flatMap(worker -> trouble(worker).map(why -> name(worker) + ": " + why).stream())
                .toList();
    }

    private static List<String> row(JsonNode worker) {
        String transports = worker.path("transports")
                .valueStream()
                .map(transport -> transport.asString(NONE))
                .collect(joining(","));
        return List.of(
                text(worker, "id"),
                text(worker, "role"),
                text(worker, "state"),
                text(worker, "model"),
                text(worker, "running"),
                text(worker, "waiting"),
                worker.path("kv_tokens_capacity").asLong(0) == 0
                        ? NONE
                        : text(worker, "kv_tokens_in_use") + "/" + text(worker, "kv_tokens_capacity"),
                transports.isEmpty() ? NONE : transports,
                text(worker, "url"));
    }

    private static Optional<String> trouble(JsonNode worker) {
        if (worker.hasNonNull("reason")) {
            return Optional.of(text(worker, "reason"));
        }
        if (!text(worker, "state").equals("ready")) {
            return Optional.of(text(worker, "state"));
        }
        return text(worker, "circuit").equals("open")
                ? Optional.of("too many of its requests have failed, so its circuit is open")
                : Optional.empty();
    }

    private static String name(JsonNode worker) {
        return text(worker, worker.hasNonNull("id") ? "id" : "url");
    }

    private static String text(JsonNode worker, String field) {
        return worker.hasNonNull(field) ? worker.path(field).asString(NONE) : NONE;
    }
}
