package dev.baton.frontend.access;

import dev.baton.protocol.WorkerApi;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Gives each request an id, the client's where it sent one, and echoes it on the reply. */
@Component
@Order(RequestIds.ORDER)
public final class RequestIds implements WebFilter {
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE;

    private static final int MAX_CHARACTERS = 128;

    /** The id goes into logs and on to the workers, so it keeps only what is harmless in both. */
    private static final Pattern UNSAFE = Pattern.compile("[^\\w.:/+=@-]");

    RequestIds() {}

    /** The id of this request. */
    public static String of(ServerWebExchange exchange) {
        return Objects.requireNonNullElse(exchange.getAttribute(WorkerApi.REQUEST_ID_HEADER), "unknown");
    }

    /** A new id of 24 hexadecimal digits: unique, but no secret. */
    public static String fresh() {
        byte[] bytes = new byte[12];
        ThreadLocalRandom.current().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        String given = exchange.getRequest().getHeaders().getFirst(WorkerApi.REQUEST_ID_HEADER);
        String id = given == null || given.isBlank()
                ? fresh()
                : UNSAFE.matcher(given.substring(0, Math.min(given.length(), MAX_CHARACTERS)))
                        .replaceAll("_");
        exchange.getAttributes().put(WorkerApi.REQUEST_ID_HEADER, id);
        exchange.getResponse().getHeaders().set(WorkerApi.REQUEST_ID_HEADER, id);
        return chain.filter(exchange);
    }
}
