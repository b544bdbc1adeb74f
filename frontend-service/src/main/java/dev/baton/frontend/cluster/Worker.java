package dev.baton.frontend.cluster;

import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.ModelCard;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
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

    /** A guess at a prompt that another frontend has given a worker that tells only how many requests it has. */
    private static final int UNSEEN_PROMPT_TOKENS = 512;

    /** The address at which a worker is polled. */
    public interface Contact {
        String url();

        boolean answersAs(Worker incarnation);

        boolean suspected();

        void suspect();
    }

    /** What a claim has its worker do. */
    public enum Activity {
        /** Wait for the blocks of a prompt. */
        WAITING,
        /** Generate, after computing the prompt if need be. */
        STREAMING,
        /** The same, but for so few tokens that a pause would hardly show. */
        ANSWERING_BRIEFLY,
        /** Compute a prompt of less than a block for another worker. */
        SENDING_FRAGMENT,
        /** Compute a longer prompt for another worker. */
        SENDING
    }

    private final Contact contact;
    private final Profile profile;
    private final LongSupplier nanoClock;
    private final CircuitBreaker breaker;
    private final WorkerLoad load = new WorkerLoad();
    private final CacheIndex cache;
    private final AtomicLong signsOfLife = new AtomicLong();

    private volatile WorkerStatus status;
    private volatile long lastClaimNanos;
    private volatile @Nullable Long lastSendingNanos;

    public Worker(Contact contact, WorkerStatus status, Profile profile, LongSupplier nanoClock) {
        this.contact = contact;
        this.status = status;
        this.profile = profile;
        this.cache = profile.engine().equals(Profile.BATON) ? new CacheIndex() : CacheIndex.unreported(status);
        this.nanoClock = nanoClock;
        InstantSource time = () -> Instant.ofEpochSecond(0, nanoClock.getAsLong());
        this.breaker = CircuitBreaker.of(
                status.incarnation(),
                CircuitBreakerConfig.from(BREAKER)
                        .clock(time.withZone(ZoneOffset.UTC))
                        .build());
        this.lastClaimNanos = nanoClock.getAsLong();
        update(status);
    }

    /** As of the last poll that it answered. */
    public WorkerStatus status() {
        return status;
    }

    public CacheIndex cache() {
        return cache;
    }

    public BlockLayout layout() {
        return status.cache().layout();
    }

    public String id() {
        return status.id();
    }

    /** This incarnation answered its last poll, or sent something else while that was on its way. */
    public boolean answers() {
        return contact.answersAs(this);
    }

    /** Grows with whatever it sends. While it does, a call that gets no answer is waiting its turn at a busy worker. */
    public long signsOfLife() {
        return signsOfLife.get();
    }

    public Profile profile() {
        return profile;
    }

    /** Only Baton's own workers are lent, fetch from peers and move streams. */
    public boolean isOwn() {
        return profile.engine().equals(Profile.BATON);
    }

    /** Whether it can take a new request while these are ready: it decodes and can get a prompt, or it embeds. */
    public boolean canAnswerAmong(List<Worker> ready) {
        if (!profile.needsSender()) {
            return status.role() == Role.DECODE || card().embeds();
        }
        return ready.stream()
                .map(Worker::status)
                .anyMatch(other ->
                        other.role() == Role.PREFILL && other.fingerprint().equals(status.fingerprint()));
    }

    public boolean decodes(ServedModel model) {
        return status.role() == Role.DECODE && serves(model);
    }

    public boolean serves(ServedModel model) {
        return status.model().equals(model.name()) && hasWeightsOf(model);
    }

    public boolean hasWeightsOf(ServedModel model) {
        return status.fingerprint().weights().equals(model.weights());
    }

    /** No call has failed since the last poll that it answered. */
    public boolean trusted() {
        return !contact.suspected();
    }

    /** Keeps requests away until the worker has answered another poll. */
    public void suspect() {
        contact.suspect();
    }

    /** Running or waiting there: this frontend's as of now, the others' as of the last poll. */
    public int requests() {
        return load.requests.total();
    }

    /** The prompt tokens that it has yet to compute, counted like {@link #requests()}. */
    public int pendingPromptTokens() {
        boolean guessed = !isOwn() && status.role() == Role.PREFILL;
        return load.promptTokens.total() + (guessed ? load.requests.foreign() * UNSEEN_PROMPT_TOKENS : 0);
    }

    /** The tokens of this frontend's streams that are moving there. */
    public int arrivingTokens() {
        return load.arriving.get();
    }

    /** The answers that a long prompt would stall there, counted like {@link #requests()}. */
    public int streams() {
        return load.generating.total() - load.brief.get();
    }

    /**
     * Whether it has a prompt to send to another worker, or had one of a block or more within this time. Other
     * frontends' prompts count only when a poll shows them.
     */
    public boolean sentPromptsWithin(Duration time) {
        Long last = lastSendingNanos;
        return load.sending.get() > 0 || (last != null && nanoClock.getAsLong() - last < time.toNanos());
    }

    /** When it was last given a request, or else was found. */
    public long lastClaimNanos() {
        return lastClaimNanos;
    }

    /** Null when the circuit breaker lets no request through. */
    public @Nullable Claim claim() {
        if (!breaker.tryAcquirePermission()) {
            return null;
        }
        lastClaimNanos = nanoClock.getAsLong();
        load.requests.add(1);
        return new Claim();
    }

    String url() {
        return contact.url();
    }

    ModelCard card() {
        return profile.card();
    }

    CircuitBreaker.State circuit() {
        return breaker.getState();
    }

    public void markHeard() {
        signsOfLife.incrementAndGet();
    }

    public boolean hasClaims() {
        return load.requests.own() > 0;
    }

    /** Takes in a poll. */
    public void update(WorkerStatus latest) {
        load.update(latest.load());
        if (load.promptTokens.foreign() >= latest.fingerprint().blockTokens()) {
            lastSendingNanos = nanoClock.getAsLong();
        }
        status = latest;
        markHeard();
    }

    /** One request's share of the worker's load, and its one vote in the circuit breaker. Not thread-safe. */
    public final class Claim {
        private Activity activity = Activity.WAITING;
        private volatile int promptTokens;
        private int arrivingTokens;
        private boolean voted;
        private boolean released;

        private Claim() {}

        public Worker worker() {
            return Worker.this;
        }

        public void markActivity(Activity next) {
            if (next == activity) {
                return;
            }
            if (activity == Activity.SENDING) {
                lastSendingNanos = nanoClock.getAsLong();
            }
            count(-1);
            activity = next;
            count(1);
        }

        /** Says how many prompt tokens the worker still has to compute for this request. */
        public void computing(int tokens) {
            load.promptTokens.add(tokens - promptTokens);
            promptTokens = tokens;
        }

        /** Unlike the rest, for any thread. */
        public boolean isComputing() {
            return promptTokens > 0;
        }

        /** Says how many tokens of a moving stream the worker is waiting for. */
        public void arriving(int tokens) {
            load.arriving.addAndGet(tokens - arrivingTokens);
            arrivingTokens = tokens;
        }

        public void succeeded() {
            if (vote()) {
                breaker.onSuccess(0, TimeUnit.SECONDS);
            }
        }

        public void failed(String why) {
            if (vote()) {
                breaker.onError(0, TimeUnit.SECONDS, WorkerFault.broken(why));
            }
        }

        public void release() {
            if (vote()) {
                breaker.releasePermission();
            }
            if (!released) {
                released = true;
                computing(0);
                arriving(0);
                markActivity(Activity.WAITING);
                load.requests.add(-1);
            }
        }

        private void count(int change) {
            switch (activity) {
                case WAITING -> {}
                case STREAMING -> load.generating.add(change);
                case ANSWERING_BRIEFLY -> {
                    load.generating.add(change);
                    load.brief.addAndGet(change);
                }
                case SENDING_FRAGMENT, SENDING -> load.sending.addAndGet(change);
            }
        }

        private boolean vote() {
            boolean first = !voted;
            voted = true;
            return first;
        }
    }
}
