package dev.baton.frontend.access;

import dev.baton.settings.reload.Reloadable;
import io.github.bucket4j.TimeMeter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Holds each tenant's POST requests to its limits. */
@Component
@Order(ApiKeys.ORDER + 1)
final class TenantLimits implements WebFilter, Reloadable {
    /** Bucket4j refills at most one token a nanosecond. */
    private static final long MOST = 60_000_000_000L;

    private volatile Map<String, Quota> quotas = Map.of();

    TenantLimits(KeySettings settings) {
        prepare(settings).run();
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        Quota quota = Tenant.of(exchange).map(Tenant::name).map(quotas::get).orElse(null);
        if (quota == null || !exchange.getRequest().getMethod().equals(HttpMethod.POST)) {
            return chain.filter(exchange);
        }
        return Mono.using(
                () -> Permit.acquire(quota, exchange),
                permit -> {
                    releaseBeforeWholeReply(permit, exchange.getResponse());
                    return chain.filter(exchange);
                },
                Permit::release);
    }

    @Override
    public List<String> follows() {
        return List.of(Keyring.TENANTS);
    }

    @Override
    public Runnable prepare(Edit edit) {
        return prepare(edit.bind(KeySettings.class));
    }

    private Runnable prepare(KeySettings settings) {
        settings.tenants().forEach((name, entry) -> {
            check(name, "requests-per-minute", entry.requestsPerMinute());
            check(name, "tokens-per-minute", entry.tokensPerMinute());
            check(name, "max-concurrent", entry.maxConcurrent());
        });
        return () -> {
            var next = new HashMap<String, Quota>();
            settings.tenants().forEach((name, entry) -> {
                Quota quota = quotas.getOrDefault(name, new Quota(name, TimeMeter.SYSTEM_NANOTIME));
                quota.limit(entry);
                next.put(name, quota);
            });
            quotas = next;
        };
    }

    private static void releaseBeforeWholeReply(Permit permit, ServerHttpResponse response) {
        response.beforeCommit(() -> {
            if (!MediaType.TEXT_EVENT_STREAM.isCompatibleWith(
                    response.getHeaders().getContentType())) {
                permit.release();
            }
            return Mono.empty();
        });
    }

    private static void check(String tenant, String setting, @Nullable Number limit) {
        if (limit != null && (limit.longValue() < 1 || limit.longValue() > MOST)) {
            throw new FailureAnalyzedException(
                    "%s.%s.%s is %s.".formatted(Keyring.TENANTS, tenant, setting, limit),
                    "Give a number from 1 to " + MOST + ", or leave the setting out for no limit.");
        }
    }
}
