package dev.baton.frontend.routing;

import dev.baton.frontend.placement.HashedPrompt;
import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.protocol.CachedTokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One choice's record: the tokens to resume from, and the facts for its {@link Report} and the metrics. */
final class Transcript {
    private static final AttemptEvent.Prefilled NOTHING =
            new AttemptEvent.Prefilled(null, "none", 0, 0, 0, CachedTokens.NONE);

    private final int[] prompt;
    private final @Nullable String cacheSalt;
    private final int maxTokens;
    private final RoutingMetrics metrics;
    private final LongSupplier nanoClock;
    /** A prompt's other choices start late and from the first one's cache, so they would distort the figures of a request. */
    private final boolean first;

    /** How many of the prompt's last tokens still lack a score that was asked for. */
    private int unscored;

    private int[] output = {};
    private int outputLength;
    private boolean endOfGeneration;
    private long startNanos;
    private long lastTokenNanos;

    private @Nullable String decodeWorker;
    private AttemptEvent.@Nullable Prefilled prefilled;
    /** The running attempt's, which counts once that has its prompt. */
    private @Nullable PrefillDecision pendingDecision;

    private @Nullable PrefillDecision decision;
    private final List<Report.Stage> path = new ArrayList<>();
    private int attempts = 1;
    private int draftedTokens;
    private int acceptedTokens;
    private CachedTokens cachedTokens = CachedTokens.NONE;
    private Duration queue = Duration.ZERO;
    private Duration prefill = Duration.ZERO;
    private Duration firstToken = Duration.ZERO;

    Transcript(GenerationRequest request, int[] prompt, Services services, boolean first) {
        this.prompt = prompt;
        this.cacheSalt = request.blockSalt();
        this.maxTokens = Math.min(request.maxTokens(), request.model().contextLimit() - prompt.length);
        this.metrics = services.metrics();
        this.nanoClock = services::nanoTime;
        this.first = first;
        this.unscored = request.scoresPrompts() ? prompt.length : 0;
    }

    void started(long nanos) {
        startNanos = nanos;
    }

    synchronized void retried() {
        attempts++;
    }

    synchronized void admitted(String worker, Duration ago) {
        if (decodeWorker == null) {
            queue = ago.compareTo(sinceStart()) < 0 ? sinceStart().minus(ago) : Duration.ZERO;
        }
        decodeWorker = worker;
    }

    void decided(PrefillDecision next) {
        pendingDecision = next;
    }

    /** That worker has all tokens so far, and generates from here. */
    synchronized void prefilled(String worker, AttemptEvent.Prefilled event, boolean moved) {
        decision = moved ? null : pendingDecision;
        if (outputLength == 0) {
            // One that failed before its first token had no part in the answer.
            path.clear();
        }
        Report.Arrival later = moved ? Report.Arrival.MOVED : Report.Arrival.RESUMED;
        path.add(new Report.Stage(worker, path.isEmpty() ? Report.Arrival.STARTED : later, outputLength));
        if (prefilled == null) {
            prefill = sinceStart().minus(queue);
            cachedTokens = event.reusedTokens().atMost(prompt.length);
            if (first) {
                metrics.prefilled(queue, prefill, prompt.length, cachedTokens);
            }
        }
        prefilled = event;
    }

    synchronized void accounted(AttemptEvent.Prefilled event) {
        // A later attempt's cache holds what an earlier one computed.
        if (attempts == 1 && cachedTokens.total() == 0) {
            cachedTokens = event.reusedTokens().atMost(prompt.length);
            if (first) {
                metrics.cached(cachedTokens);
            }
        }
        prefilled = event;
    }

    void add(OutputToken token) {
        long now = nanoClock.getAsLong();
        if (outputLength == 0) {
            noteFirstToken();
        } else {
            metrics.nextToken(now - lastTokenNanos);
        }
        metrics.generated();
        lastTokenNanos = now;
        if (outputLength == output.length) {
            output = Arrays.copyOf(output, 2 * outputLength + 16);
        }
        output[outputLength++] = token.id();
        endOfGeneration = token.endsGeneration();
    }

    synchronized void drafted(int tokens, int accepted) {
        draftedTokens += tokens;
        acceptedTokens += accepted;
    }

    void addScore() {
        unscored--;
    }

    /** The position in the prompt from which an attempt is to score it, or null for none. */
    @Nullable
    Integer nextToScore() {
        return unscored > 0 ? prompt.length - unscored : null;
    }

    int promptLength() {
        return prompt.length;
    }

    int length() {
        return prompt.length + outputLength;
    }

    int tokensLeft() {
        return maxTokens - outputLength;
    }

    /** The prompt and the output so far. */
    HashedPrompt prompt() {
        int[] tokens = prompt;
        if (outputLength > 0) {
            tokens = Arrays.copyOf(tokens, length());
            System.arraycopy(output, 0, tokens, prompt.length, outputLength);
        }
        return new HashedPrompt(tokens, cacheSalt);
    }

    /** Why no token can follow, if so. A worker may die between the last token and saying that it was the last. */
    @Nullable
    FinishReason finishReason(int contextLimit) {
        if (endOfGeneration) {
            return FinishReason.STOP;
        }
        boolean full = outputLength >= maxTokens || length() >= contextLimit;
        boolean begun = outputLength > 0 || (maxTokens == 0 && unscored == 0);
        return begun && full ? FinishReason.LENGTH : null;
    }

    /** Unlike the rest, for any thread. */
    synchronized Report report() {
        AttemptEvent.Prefilled last = prefilled == null ? NOTHING : prefilled;
        return new Report(
                last.transferredTokens() > 0 || last.transport().equals(AttemptEvent.Prefilled.UNCONFIRMED)
                        ? last.sender()
                        : null,
                decodeWorker,
                last.transport(),
                last.transferredTokens(),
                last.transferredBytes(),
                Math.min(last.computedTokens(), prompt.length),
                attempts,
                draftedTokens,
                acceptedTokens,
                cachedTokens,
                queue,
                prefill,
                firstToken,
                localReason(last),
                List.copyOf(path));
    }

    private @Nullable String localReason(AttemptEvent.Prefilled last) {
        if (decision == null || !last.transport().equals(NOTHING.transport())) {
            return null;
        }
        return decision.remote() ? Report.TRANSFER_FAILED : decision.label();
    }

    private synchronized void noteFirstToken() {
        firstToken = sinceStart();
        if (first) {
            metrics.firstToken(firstToken);
        }
    }

    private Duration sinceStart() {
        return Duration.ofNanos(nanoClock.getAsLong() - startNanos);
    }
}
