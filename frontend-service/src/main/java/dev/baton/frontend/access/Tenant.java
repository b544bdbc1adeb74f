package dev.baton.frontend.access;

import dev.baton.frontend.routing.Caller;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * Whom a key stands for.
 *
 * @param name null for the keys of {@code baton.api.keys}, and for everyone while there are no keys
 */
public record Tenant(@Nullable String name, boolean admin, int priority) {
    static final Tenant UNNAMED = new Tenant(null, true, 0);

    private static final String ATTRIBUTE = Tenant.class.getName();

    /** Who sent this request, unless it was refused for its key or needs none. */
    public static Optional<Tenant> of(ServerWebExchange exchange) {
        return Optional.ofNullable(exchange.getAttribute(ATTRIBUTE));
    }

    /** The request as routing knows it. */
    public static Caller caller(ServerWebExchange exchange) {
        Tenant tenant = of(exchange).orElseThrow();
        return new Caller(RequestIds.of(exchange), tenant.name(), tenant.priority());
    }

    void own(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
    }
}
