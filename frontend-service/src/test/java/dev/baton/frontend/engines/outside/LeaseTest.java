package dev.baton.frontend.engines.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LeaseTest {
    private final AtomicLong nanos = new AtomicLong();
    private final Lease lease = new Lease(Duration.ofSeconds(30), nanos::get);

    private void pass(int seconds) {
        nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
    }

    @Test
    void aLongPrefillTakesNothingFromItsTicket() {
        for (int i = 0; i < 100; i++) {
            pass(1);
            lease.markNotIssued();
        }
        assertThat(lease.isFresh()).isTrue();
        pass(22);
        assertThat(lease.isSafe()).isTrue();
        pass(2);
        assertThat(lease.isSafe()).isFalse();
    }

    @Test
    void aReplyThatMayHaveWaitedForAPausedFrontendIsStale() {
        lease.markNotIssued();
        pass(20);
        lease.markNotIssued();

        assertThat(lease.isFresh()).isFalse();
    }
}
