package dev.baton.frontend.cluster;

import dev.baton.protocol.ModelCard;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** All that this frontend knows of one incarnation of a worker. Thread-safe. */
public final class Worker {
    private static final CircuitBreakerConfig BREAKER = CircuitBreakerConfig.custom()
            .slidingWindowSize(10)
            .minimumNumberOfCalls(5)
            .failureRateThreshold(50)
            .waitDurationInOpenState(Duration.ofSeconds(5))
            .permittedNumberOfCallsInHalfOpenState(3)
            .writableStackTraceEnabled(false)
            .build();

    private final Endpoint endpoint;
    private final ModelCard card;
    private final CircuitBreaker breaker;
    private final PrefixIndex prefixes;
    private final AtomicInteger ownRequests = new AtomicInteger();
    private final AtomicInteger ownPromptTokens = new AtomicInteger();

    private volatile WorkerStatus status;
    private volatile int foreignRequests;
    private volatile int foreignPromptTokens;
    private volatile long lastClaimNanos = System.nanoTime();

    Worker(Endpoint endpoint, WorkerStatus status, ModelCard card) {
        this.endpoint = endpoint;
        this.status = status;
        this.card = card;
        this.breaker = CircuitBreaker.of(status.incarnation(), BREAKER);
        this.prefixes = new PrefixIndex(status.cacheBlocks());
        update(status);
    }

    /** As of the last poll that it answered. */
    public WorkerStatus status() {
        return status;
    }

    public String id() {
        return status.id();
    }

    public PrefixIndex prefixes() {
        return prefixes;
    }

    /** Its last poll was answered, and by this incarnation. */
    public boolean answers() {
        return endpoint.answersAs(this);
    }

    public boolean decodes(ServedModel model) {
        return status.role() == Role.DECODE && status.model().equals(model.name()) && hasWeightsOf(model);
    }

    public boolean hasWeightsOf(ServedModel model) {
        return status.fingerprint().weights().equals(model.weights());
    }

    /** No call has failed since the last poll that it answered. */
    public boolean trusted() {
        return !endpoint.suspected();
    }

    /** Keeps requests away until the worker has answered another poll. */
    public void suspect() {
        endpoint.suspect();
    }

    /** Running or waiting there: this frontend's as of now, the others' as of the last poll. */
    public int requests() {
        return ownRequests.get() + foreignRequests;
    }

    /** The prompt tokens that it has yet to compute, counted like {@link #requests()}. */
    public int pendingPromptTokens() {
        return ownPromptTokens.get() + foreignPromptTokens;
    }

    /** The {@link System#nanoTime()} at which it was last given a request, or else was found. */
    public long lastClaimNanos() {
        return lastClaimNanos;
    }

    /** Null when the circuit breaker lets no request through. */
    public @Nullable Claim claim() {
        if (!breaker.tryAcquirePermission()) {
            return null;
        }
        lastClaimNanos = System.nanoTime();
        ownRequests.incrementAndGet();
        return new Claim();
    }

    String url() {
        return endpoint.url();
    }

    ModelCard card() {
        return card;
    }

    CircuitBreaker.State circuit() {
        return breaker.getState();
    }

    boolean hasClaims() {
        return ownRequests.get() > 0;
    }

    void update(WorkerStatus latest) {
        WorkerStatus.Load load = latest.load();
        foreignRequests = Math.max(0, load.running() + load.waiting() - ownRequests.get());
        foreignPromptTokens = Math.max(0, load.pendingPromptTokens() - ownPromptTokens.get());
        status = latest;
    }

    /** One request's share of the worker's load, and its one vote in the circuit breaker. Not thread-safe. */
    public final class Claim {
        private int promptTokens;
        private boolean voted;
        private boolean released;

        private Claim() {}

        public Worker worker() {
            return Worker.this;
        }

        /** Says how many prompt tokens the worker still has to compute for this request. */
        public void computing(int tokens) {
            ownPromptTokens.addAndGet(tokens - promptTokens);
            promptTokens = tokens;
        }

        public void succeeded() {
            if (vote()) {
                breaker.onSuccess(0, TimeUnit.SECONDS);
            }
        }

        public void failed(WorkerFault fault) {
            if (vote()) {
                breaker.onError(0, TimeUnit.SECONDS, fault);
            }
        }

        public void release() {
            if (vote()) {
                breaker.releasePermission();
            }
            if (!released) {
                released = true;
                computing(0);
                ownRequests.decrementAndGet();
            }
        }

        private boolean vote() {
            boolean first = !voted;
            voted = true;
            return first;
        }
    }
}
