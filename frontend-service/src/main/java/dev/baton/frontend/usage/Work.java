package dev.baton.frontend.usage;

import dev.baton.frontend.access.Permit;
import dev.baton.frontend.output.Usage;
import dev.baton.frontend.routing.Report;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/** What a request has had the workers do, as of the moment of asking. */
public interface Work {
    String model();

    /** Whether a worker has taken it. Until then it has used no tokens. */
    boolean admitted();

    /** Whether all of it is done. A stream whose client leaves ends with no other sign of that. */
    boolean finished();

    Usage usage();

    /** That of the first choice, or null for work that generates nothing. */
    @Nullable
    Report report();

    /** Counts it against its tenant's limits, which may throw a 429, and has it logged when the request ends. */
    default void chargeTo(ServerWebExchange exchange) {
        exchange.getAttributes().put(Work.class.getName(), this);
        Permit.of(exchange)
                .take(
                        usage().promptTokens(),
                        () -> admitted() ? (long) usage().promptTokens() + usage().completionTokens() : 0);
    }
}
