package dev.baton.frontend.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class UsageMetricsTest {
    @Test
    void pairsPastTheLimitAreCountedTogether() {
        var registry = new SimpleMeterRegistry();
        var metrics = new UsageMetrics(registry);
        for (int i = 0; i < UsageMetrics.MAX_PAIRS + 50; i++) {
            metrics.record(new Outcome("id", "POST", "/", "t" + i, "m", 200, null, null, null, Duration.ZERO));
        }

        assertThat(registry.getMeters()).hasSize(UsageMetrics.MAX_PAIRS + 1);
        assertThat(registry.get("baton.usage.requests")
                        .tag("tenant", "(other)")
                        .counter()
                        .count())
                .isEqualTo(50);
    }
}
