package dev.baton.worker.http;

import dev.baton.protocol.Owner;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class LeasedStreamTest {
    private static final Duration GAP = Duration.ofMillis(80);

    private LeasedStream<String> stream;

    @Test
    void delayedEventsLeaveOnTimeOrJustBeforeALaterOne() {
        StepVerifier.withVirtualTime(() -> Flux.<String>create(sink -> stream = new LeasedStream<>(
                        sink, new AtomicInteger(), "frontend", new Owner(0, 0, 0), "beat", Object::toString, 0)))
                .expectSubscription()
                .then(() -> {
                    stream.sendAfter("a", GAP);
                    stream.sendAfter("b", GAP.multipliedBy(2));
                })
                .expectNoEvent(GAP)
                .expectNext("a")
                .then(() -> stream.send("c"))
                .expectNext("b", "c")
                // The timer of "b" still runs, and must not send this one.
                .then(() -> stream.sendAfter("d", GAP.multipliedBy(3)))
                .expectNoEvent(GAP.multipliedBy(3))
                .expectNext("d")
                .then(() -> {
                    stream.sendAfter("e", GAP);
                    stream.finish("end");
                })
                .expectNext("e", "end")
                .expectComplete()
                .verify(Duration.ofSeconds(10));
    }
}
