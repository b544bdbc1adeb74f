package dev.baton.frontend.access;

import dev.baton.frontend.error.ApiException;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.util.CollectionUtils;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.CorsProcessor;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.cors.reactive.DefaultCorsProcessor;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** CORS by Spring's own {@link CorsConfiguration}. It comes before the keys, since a preflight carries none. */
@Component
@Order(CrossOrigin.ORDER)
final class CrossOrigin implements WebFilter {
    /** Leaves a place before it for the request log. */
    static final int ORDER = RequestIds.ORDER + 2;

    private final CorsProcessor processor = new DefaultCorsProcessor();
    private final CorsConfiguration rules;
    private final boolean enabled;

    CrossOrigin(CorsSettings rules) {
        this.rules = rules;
        try {
            rules.validateAllowCredentials();
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException(
                    CorsSettings.PREFIX + ".allow-credentials",
                    true,
                    "With credentials, allowed-origins must list the origins.");
        }
        enabled = !CollectionUtils.isEmpty(rules.getAllowedOrigins())
                || !CollectionUtils.isEmpty(rules.getAllowedOriginPatterns());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        boolean preflight = CorsUtils.isPreFlightRequest(exchange.getRequest());
        if ((enabled || preflight) && !processor.process(rules, exchange)) {
            return Mono.error(new ApiException(
                    403,
                    "forbidden",
                    null,
                    "This cross-origin request is not allowed. See " + CorsSettings.PREFIX + "."));
        }
        return preflight ? Mono.empty() : chain.filter(exchange);
    }
}
