package dev.baton.frontend.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.frontend.error.ApiException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Finds each request's tenant by its key, and keeps what tells of the whole cluster for admins. */
@Component
@Order(ApiKeys.ORDER)
final class ApiKeys implements WebFilter {
    static final int ORDER = CrossOrigin.ORDER + 1;

    private static final String KEY_HEADER = "x-api-key";

    private final Keyring keyring;
    private final List<PathPattern> forAdmins;

    ApiKeys(Keyring keyring, PathMappedEndpoints actuator) {
        this.keyring = keyring;
        forAdmins = Stream.concat(Stream.of("/v1/cluster", "/actuator"), actuator.getAllPaths().stream())
                .map(path -> PathPatternParser.defaultInstance.parse(path + "/**"))
                .toList();
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        if (OpenRoutes.cover(request)) {
            return chain.filter(exchange);
        }
        return Mono.defer(() -> {
            Tenant tenant = keyring.isLocked() ? identify(request) : Tenant.UNNAMED;
            tenant.own(exchange);
            if (!tenant.admin() && isForAdmins(request)) {
                throw new ApiException(403, "forbidden", null, "Only an admin's key may read this.");
            }
            return chain.filter(exchange);
        });
    }

    private Tenant identify(ServerHttpRequest request) {
        // Anthropic's clients may send both headers, with a placeholder in one.
        List<String> keys = Stream.of(
                        authorization(request), request.getHeaders().getFirst(KEY_HEADER))
                .filter(key -> key != null && !key.isBlank())
                .toList();
        return keys.stream()
                .flatMap(key -> keyring.tenantOf(key).stream())
                .findFirst()
                .orElseThrow(() -> refusal(request, keys.isEmpty()));
    }

    /** Matched as the routes themselves are, so that no other spelling gets past. */
    private boolean isForAdmins(ServerHttpRequest request) {
        return forAdmins.stream()
                .anyMatch(route -> route.matches(request.getPath().pathWithinApplication()));
    }

    private static ApiException refusal(ServerHttpRequest request, boolean keyless) {
        String message = keyless
                ? "An API key is required: send 'Authorization: Bearer KEY' or '" + KEY_HEADER + ": KEY'."
                : "The API key is not valid.";
        // A browser that opens a route asks for the key as HTTP Basic's password; a script's call just fails.
        String challenge = namesFirst(request, HttpHeaders.ACCEPT, MediaType.TEXT_HTML_VALUE)
                ? "Basic realm=\"Baton: any user name, and an API key as the password\""
                : "Bearer";
        return new ApiException(401, "invalid_api_key", null, message)
                .withHeader(HttpHeaders.WWW_AUTHENTICATE, challenge);
    }

    private static @Nullable String authorization(ServerHttpRequest request) {
        String header = request.getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
        String[] parts = header == null ? new String[0] : header.strip().split("\\s+", 2);
        if (parts.length < 2) {
            return null;
        }
        if (parts[0].equalsIgnoreCase("Bearer")) {
            return parts[1];
        }
        return parts[0].equalsIgnoreCase("Basic") && cannotBeForged(request) ? password(parts[1]) : null;
    }

    /** A browser adds a stored password to another site's form too, but a form cannot call itself JSON. */
    private static boolean cannotBeForged(ServerHttpRequest request) {
        return !request.getMethod().equals(HttpMethod.POST)
                || namesFirst(request, HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE);
    }

    private static boolean namesFirst(ServerHttpRequest request, String header, String mediaType) {
        String value = request.getHeaders().getFirst(header);
        return value != null && value.split("[,;]", 2)[0].strip().equalsIgnoreCase(mediaType);
    }

    private static @Nullable String password(String credentials) {
        try {
            String pair = new String(Base64.getDecoder().decode(credentials), UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
