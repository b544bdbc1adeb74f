package dev.baton.transfer.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    @Test
    void oneThreadKeepsTheOrderWhileItKeepsLeavingAndComingBack() {
        ExecutorService pool = Threads.pool("test", 1, Duration.ofNanos(1));
        var started = new AtomicInteger();
        var overtaken = new AtomicInteger();
        for (int burst = 0; burst < 5_000; burst++) {
            var done = new CountDownLatch(8);
            for (int i = 0; i < 8; i++) {
                int number = 8 * burst + i;
                pool.execute(() -> {
                    overtaken.addAndGet(started.getAndIncrement() == number ? 0 : 1);
                    done.countDown();
                });
            }
            while (done.getCount() > 0) {
                Thread.onSpinWait();
            }
        }

        assertThat(overtaken).hasValue(0);
    }
}
