package dev.baton.frontend.usage;

import dev.baton.frontend.access.OpenRoutes;
import dev.baton.frontend.access.RequestIds;
import dev.baton.frontend.error.Failures;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.channel.AbortedException;
import tools.jackson.databind.json.JsonMapper;

/** Writes one line for each request when it ends, and counts it. It comes before every filter that can refuse one. */
@Component
@Order(RequestIds.ORDER + 1)
final class RequestLog implements WebFilter {
    /** Operators turn it off by this name. */
    private static final Logger log = LoggerFactory.getLogger("dev.baton.requests");

    private static final Pattern PLAIN = Pattern.compile("[\\w.:/+@%-]+");

    /** Programs ask these every second. */
    private static final Pattern POLLED = Pattern.compile("/v1/cluster|/actuator/prometheus");

    private final UsageMetrics metrics;

    RequestLog(MeterRegistry registry) {
        this.metrics = new UsageMetrics(registry);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (OpenRoutes.cover(exchange.getRequest())) {
            return chain.filter(exchange);
        }
        long start = System.nanoTime();
        var ended = new AtomicBoolean();
        Consumer<Boolean> end = cancelled -> {
            if (!ended.getAndSet(true)) {
                record(Outcome.of(exchange, cancelled, Duration.ofNanos(System.nanoTime() - start)));
            }
        };
        return chain.filter(exchange)
                .doOnSuccess(nothing -> end.accept(false))
                .doOnCancel(() -> end.accept(true))
                .doOnError(failure -> {
                    boolean left = failure instanceof AbortedException;
                    if (!left && !exchange.getResponse().isCommitted()) {
                        Failures.explain(failure, exchange);
                    }
                    end.accept(left || exchange.getResponse().isCommitted());
                });
    }

    private void record(Outcome outcome) {
        if (outcome.status() == HttpStatus.OK.value()
                && POLLED.matcher(outcome.path()).matches()) {
            return;
        }
        metrics.record(outcome);
        if (log.isInfoEnabled()) {
            // The message is for people. The pairs become the fields of Spring's JSON formats.
            var message = new StringBuilder("Request");
            LoggingEventBuilder line = log.atInfo();
            for (Map.Entry<String, Object> field : outcome.fields().entrySet()) {
                line = line.addKeyValue(field.getKey(), field.getValue());
                message.append(' ').append(field.getKey()).append('=').append(quoted(field.getValue()));
            }
            line.log(message.toString());
        }
    }

    private static String quoted(Object value) {
        String text = value.toString();
        return PLAIN.matcher(text).matches() ? text : JsonMapper.shared().writeValueAsString(text);
    }
}
