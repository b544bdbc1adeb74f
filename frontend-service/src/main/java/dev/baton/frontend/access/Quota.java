package dev.baton.frontend.access;

import dev.baton.frontend.error.ApiException;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.TokensInheritanceStrategy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** One tenant's limits, and what it has used of them on this frontend. Thread-safe. */
final class Quota {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final String tenant;
    private final Rate requests;
    private final Rate tokens;

    private @Nullable Integer maxConcurrent;
    private int open;

    /** A bucket that holds a minute's allowance and refills evenly, or none. */
    private final class Rate {
        private final String setting;
        private final TimeMeter clock;

        private @Nullable Bucket bucket;
        private long perMinute;

        Rate(String setting, TimeMeter clock) {
            this.setting = setting;
            this.clock = clock;
        }

        /** A bucket keeps its level, so a reload forgives nothing, and a higher limit pays a debt off sooner. */
        void limit(@Nullable Number next) {
            if (next == null) {
                bucket = null;
                return;
            }
            perMinute = next.longValue();
            Bandwidth limit = Bandwidth.builder()
                    .capacity(perMinute)
                    .refillGreedy(perMinute, MINUTE)
                    .build();
            if (bucket == null) {
                bucket = Bucket.builder()
                        .addLimit(limit)
                        .withCustomTimePrecision(clock)
                        .build();
            } else {
                bucket.replaceConfiguration(
                        BucketConfiguration.builder().addLimit(limit).build(), TokensInheritanceStrategy.AS_IS);
            }
        }

        void check() {
            long wait = bucket == null ? 0 : bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill();
            if (wait > 0) {
                throw refusal(setting, perMinute, Duration.ofNanos(wait - 1).toSeconds() + 1);
            }
        }

        /** May leave a debt, which later requests wait out. A negative amount is given back. */
        void use(long amount) {
            if (bucket != null && amount > 0) {
                bucket.consumeIgnoringRateLimits(amount);
            } else if (bucket != null && amount < 0) {
                bucket.addTokens(-amount);
            }
        }
    }

    Quota(String tenant, TimeMeter clock) {
        this.tenant = tenant;
        this.requests = new Rate("requests-per-minute", clock);
        this.tokens = new Rate("tokens-per-minute", clock);
    }

    synchronized void limit(KeySettings.Entry limits) {
        requests.limit(limits.requestsPerMinute());
        tokens.limit(limits.tokensPerMinute());
        maxConcurrent = limits.maxConcurrent();
    }

    /** Counts a request in, or throws a 429. A refused request uses nothing. */
    synchronized void enter() {
        requests.check();
        tokens.check();
        if (maxConcurrent != null && open >= maxConcurrent) {
            throw refusal("max-concurrent", maxConcurrent, 1);
        }
        requests.use(1);
        open++;
    }

    /** Checks again, since the prompts of requests that entered together are counted one by one. */
    synchronized void takeTokens(long count) {
        tokens.check();
        tokens.use(count);
    }

    synchronized void leave(long furtherTokens) {
        tokens.use(furtherTokens);
        open--;
    }

    private ApiException refusal(String setting, long limit, long seconds) {
        String message = "The tenant %s has reached its %s limit of %d. Try again in %d s."
                .formatted(ApiException.quote(tenant), setting, limit, seconds);
        return new ApiException(429, "rate_limit_exceeded", null, message)
                .withHeader(HttpHeaders.RETRY_AFTER, Long.toString(seconds));
    }
}
