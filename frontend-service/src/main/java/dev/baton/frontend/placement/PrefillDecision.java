package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.Worker;
import java.util.Locale;

/** Where a prompt is computed, and why. */
public enum PrefillDecision {
    ALWAYS(true),
    /** The prefill worker has not reported a speed yet. */
    UNMEASURED(true),
    FASTER(true),
    /** Slower for this request, but computing it on the decode worker would stall others for longer. */
    PROTECTS_STREAMS(true),
    /** The measurements say no, but they are old, and only a request can renew them. */
    PROBE(true),
    /** The sender is computing the same prefix for another request. */
    FOLLOWS_SENDER(true),

    NEVER(false),
    NO_PREFILL_WORKER(false),
    /** Less than a block is not in the decode worker's cache, and no stream would notice it or it is long elsewhere. */
    SHORT(false),
    /** The prefill workers have a queue, and the decode worker has no stream to stall. */
    IDLE_DECODE(false),
    /** The stream runs on an idle prefill worker. */
    LENT_PREFILL(false),
    /** The prompt's log probabilities are wanted, and blocks carry none. */
    SCORED(false),
    /** The decode worker is computing the same prefix for another request. */
    FOLLOWS_STREAM(false),
    PREFILL_BUSY(false),
    SLOW_PREFILL(false),
    SLOW_LINK(false);

    /** A second of a stalled stream weighs this many seconds of waiting for a first token. */
    private static final double STALL_WEIGHT = 8;
    /** Even an idle decode worker would stall the streams that arrive meanwhile. */
    private static final double ARRIVALS_WEIGHT = 1;

    private static final double NOTICEABLE_STALL_SECONDS = 0.1;

    /**
     * One worker's prospects for a prompt.
     *
     * @param uncachedTokens those not in its cache, the last one included
     * @param queuedTokens what it must compute first
     * @param requests how many requests it has
     * @param tokensPerSecond 0 when not measured
     */
    record Side(int uncachedTokens, int queuedTokens, int requests, double tokensPerSecond) {
        static Side of(Worker worker, int uncachedTokens) {
            return new Side(
                    uncachedTokens,
                    worker.pendingPromptTokens(),
                    worker.requests(),
                    worker.status().load().prefillTokensPerSecond());
        }
    }

    /**
     * The way between the two workers.
     *
     * @param stateBytes the state of a recurrent or hybrid model that this prompt's blocks would carry
     * @param bytesPerSecond 0 when not measured
     * @param stale nothing has been sent this way for long
     */
    record Link(long bytesPerToken, long stateBytes, double bytesPerSecond, boolean stale) {}

    private final boolean remote;

    PrefillDecision(boolean remote) {
        this.remote = remote;
    }

    public boolean remote() {
        return remote;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /**
     * The choice of {@code remote-prefill=auto}, given that there is a prefill worker.
     *
     * @param streams the other requests on the decode worker
     * @param shortPromptTokens the prefill worker takes this many tokens of short prompts after each batch of a long one
     */
    static PrefillDecision auto(
            Side decode, Side prefill, Link link, int streams, int blockTokens, int shortPromptTokens) {
        double localSpeed = decode.tokensPerSecond() > 0 ? decode.tokensPerSecond() : prefill.tokensPerSecond();
        double stall = localSpeed > 0 ? decode.uncachedTokens() / localSpeed : 0;
        boolean shortThere = prefill.uncachedTokens() <= shortPromptTokens;
        boolean noticed = streams > 0 && stall >= NOTICEABLE_STALL_SECONDS;
        if (decode.uncachedTokens() < blockTokens && !(noticed && shortThere)) {
            return SHORT;
        }
        if (prefill.tokensPerSecond() <= 0) {
            return UNMEASURED;
        }
        double local = decode.queuedTokens() / localSpeed + stall;

        int ahead = shortThere
                ? Math.min(prefill.queuedTokens(), (1 + prefill.requests()) * shortPromptTokens)
                : prefill.queuedTokens();
        double queue = ahead / prefill.tokensPerSecond();
        double compute = prefill.uncachedTokens() / prefill.tokensPerSecond();
        double secondsPerByte = link.bytesPerSecond() > 0 ? 1 / link.bytesPerSecond() : 0;
        double transfer = secondsPerByte * decode.uncachedTokens() * (double) link.bytesPerToken();
        double state = secondsPerByte * (double) link.stateBytes();
        // Blocks travel while the next ones are computed, but a state only once its last token is.
        double work = Math.max(compute, transfer) + state;

        if (queue + work <= local) {
            return FASTER;
        }
        double tolerable = local + stall * (ARRIVALS_WEIGHT + STALL_WEIGHT * streams);
        if (queue + work <= tolerable) {
            return PROTECTS_STREAMS;
        }
        if (work <= tolerable) {
            return PREFILL_BUSY;
        }
        if (link.stale()) {
            return PROBE;
        }
        return transfer + state > compute ? SLOW_LINK : SLOW_PREFILL;
    }
}
