package dev.baton.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a worker is, and how busy.
 *
 * @param incarnation new at every start; what a peer knows of a worker dies with it
 * @param contextLimit the most tokens, prompt and output together, that one request may use here
 * @param shortPromptTokens after each batch of a long prompt, prompts that together have this many tokens go first
 * @param corePool equal for workers that lend each other cores; empty for one that lends none
 * @param activity null from another engine, and from a release that does not tell it
 */
public record WorkerStatus(
        String id,
        String incarnation,
        Role role,
        long pid,
        State state,
        String model,
        Fingerprint fingerprint,
        List<String> transports,
        int contextLimit,
        long kvBytesPerToken,
        Cache cache,
        int shortPromptTokens,
        String corePool,
        Load load,
        @Nullable Activity activity) {

    /** Only a ready worker takes requests. */
    public enum State {
        READY,
        /** Finishing or handing over what it runs, before it exits. */
        DRAINING,
        /** The engine thread has hung or failed. */
        STUCK;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * The block cache. A tier that is off has no capacity.
     *
     * @param changes the number of its newest change, which a {@link CacheReport} tells
     */
    public record Cache(
            BlockLayout layout,
            long changes,
            long memoryBytes,
            long memoryCapacity,
            long diskBytes,
            long diskCapacity) {}

    /**
     * The figures that routing weighs.
     *
     * @param running requests that hold KV room
     * @param generating those of them that stream tokens, which a local prefill would stall
     * @param pendingPromptTokens prompt tokens that this worker has yet to compute itself
     * @param prefillTokensPerSecond measured on recent prompts; 0 until there has been one
     * @param linkBytesPerSecond the measured speed to each incarnation that it has sent blocks to
     */
    public record Load(
            int kvTokensInUse,
            int kvTokensCapacity,
            int running,
            int waiting,
            int generating,
            int pendingPromptTokens,
            double prefillTokensPerSecond,
            Map<String, Double> linkBytesPerSecond) {}

    /**
     * The figures that are only shown to people.
     *
     * @param threadsInUse those of the current batch, borrowed ones included; 0 when it has no batch to run
     * @param promptTokensComputed since it started, counted as each batch ends
     * @param linkTransports what carried its latest block to each incarnation that it is connected to
     */
    public record Activity(
            int ownThreads, int threadsInUse, long promptTokensComputed, Map<String, String> linkTransports) {}
}
