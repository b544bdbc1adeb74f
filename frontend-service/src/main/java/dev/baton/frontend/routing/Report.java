package dev.baton.frontend.routing;

import dev.baton.protocol.CachedTokens;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to one choice so far. After a resumption or a move, the workers and the transfer are the latest attempt's.
 *
 * @param prefillWorker the one that sent blocks, whatever its role; null when no blocks were transferred
 * @param decodeWorker the one that generates, whatever its role; null until one has admitted the request
 * @param transport {@code none} when no blocks were transferred
 * @param decodePromptTokens the prompt tokens that the decode worker computed itself
 * @param draftedTokens the guesses that workers checked, over all attempts; {@code acceptedTokens} were right
 * @param cachedTokens the prompt tokens that no worker computed
 * @param queue from the start until admission; like the other times, zero until then
 * @param prefill from admission until the decode worker had the whole prompt, transfer included
 * @param firstToken from the start until the first token
 * @param localReason why the decode worker read the prompt itself: the label of a local {@code PrefillDecision}, or
 *     {@link #TRANSFER_FAILED}. Null when it did not
 * @param path where the answer started, and where it went on from there; empty until a worker has the whole prompt
 */
public record Report(
        @Nullable String prefillWorker,
        @Nullable String decodeWorker,
        String transport,
        int transferredTokens,
        long transferredBytes,
        int decodePromptTokens,
        int attempts,
        int draftedTokens,
        int acceptedTokens,
        CachedTokens cachedTokens,
        Duration queue,
        Duration prefill,
        Duration firstToken,
        @Nullable String localReason,
        List<Stage> path) {

    /** Another worker was to read the prompt, and none of its blocks arrived. */
    public static final String TRANSFER_FAILED = "transfer_failed";

    /** How an answer came to a worker. */
    public enum Arrival {
        STARTED,
        RESUMED,
        MOVED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One worker's part in generating an answer.
     *
     * @param afterTokens how many had been generated before it
     */
    public record Stage(String worker, Arrival arrival, int afterTokens) {}
}
