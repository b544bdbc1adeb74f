package dev.baton.frontend.access;

import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/** One request's place within its tenant's limits. Thread-safe. */
public final class Permit {
    private static final String ATTRIBUTE = Permit.class.getName();

    private final @Nullable Quota quota;

    private long taken;
    private LongSupplier used = () -> 0;
    private boolean released;

    private Permit(@Nullable Quota quota) {
        this.quota = quota;
    }

    /** Throws a 429 past a limit. */
    static Permit acquire(Quota quota, ServerWebExchange exchange) {
        quota.enter();
        var permit = new Permit(quota);
        exchange.getAttributes().put(ATTRIBUTE, permit);
        return permit;
    }

    /** For a client with no limits, one that does nothing. */
    public static Permit of(ServerWebExchange exchange) {
        return Objects.requireNonNullElseGet(exchange.getAttribute(ATTRIBUTE), () -> new Permit(null));
    }

    /**
     * Counts the prompt at once, or throws a 429.
     *
     * @param total tells at the end how many tokens the request has used in all
     */
    public synchronized void take(int promptTokens, LongSupplier total) {
        if (quota != null && !released) {
            quota.takeTokens(promptTokens);
            taken = promptTokens;
            used = total;
        }
    }

    /** Must come before the client can see that its reply has ended, or its next request could be refused. */
    public synchronized void release() {
        if (quota != null && !released) {
            released = true;
            quota.leave(used.getAsLong() - taken);
        }
    }
}
