package dev.baton.frontend.status;

import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** {@code baton status URL}: prints a frontend's workers, and what is wrong with them. */
public record StatusCommand(Map<String, String> environment, Duration deadline, PrintStream out, PrintStream err) {
    private static final Duration DEADLINE = Duration.ofSeconds(10);
    private static final String DEFAULT_URL = "http://127.0.0.1:8000";

    /** What a terminal would obey instead of showing: escapes, line breaks, and changes of writing direction. */
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private record Answer(List<JsonNode> workers, boolean serves) {}

    public static void main(String[] args) {
        System.exit(new StatusCommand(System.getenv(), DEADLINE, System.out, System.err).run(args));
    }

    int run(String... arguments) {
        try {
            if (arguments.length > 1) {
                throw new StatusException(Outcome.MISUSED, "Give one URL. A key goes in " + Frontend.KEY + ".");
            }
            String base = TypedUrl.base(arguments.length == 0 ? DEFAULT_URL : arguments[0]);
            return show(ask(new Frontend(base, environment))).exitStatus();
        } catch (StatusException e) {
            print(err, "baton: " + e.getMessage());
            return e.outcome().exitStatus();
        }
    }

    /** On a thread of its own, since no socket timeout covers a name's look-up, or a reply that trickles. */
    private Answer ask(Frontend frontend) {
        try {
            return CompletableFuture.supplyAsync(() -> new Answer(frontend.workers(), frontend.serves()))
                    .orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw frontend.unknown("did not answer within " + deadline.toSeconds() + " s.");
            }
            throw e.getCause() instanceof StatusException known ? known : e;
        }
    }

    private Outcome show(Answer answer) {
        if (answer.workers().isEmpty()) {
            print(out, "The frontend knows no workers. Check baton.discovery.urls and baton.discovery.dns.");
            return Outcome.TROUBLE;
        }
        var table = new WorkerTable(answer.workers());
        table.lines().forEach(line -> print(out, line));
        var troubles = new ArrayList<>(table.troubles());
        if (!answer.serves()) {
            troubles.add("The frontend is not healthy: it has no ready decode worker, or waits for min-workers.");
        }
        if (troubles.isEmpty()) {
            return Outcome.WELL;
        }
        out.println();
        troubles.forEach(line -> print(out, line));
        return Outcome.TROUBLE;
    }

    private static void print(PrintStream stream, String line) {
        stream.println(CONTROL.matcher(line).replaceAll("?"));
    }
}
