package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.protocol.CachedTokens;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link Attempt} tells:
 *
 * <pre>
 * Admitted (Decided | TransferFailed | Scored)* Prefilled (Token | Drafted | MoveWanted | Held)* Accounted? Finished
 * </pre>
 *
 * <p>{@link Failed} may end it anywhere.
 */
public sealed interface AttemptEvent {

    /**
     * The worker has taken the request.
     *
     * @param ago since when, for a worker that says nothing of it and has only not refused
     */
    record Admitted(Duration ago) implements AttemptEvent {
        public Admitted() {
            this(Duration.ZERO);
        }
    }

    /** The {@link PromptPlan} is final, since the worker has looked into its cache. */
    record Decided(PrefillDecision decision) implements AttemptEvent {}

    /** The prompt did not come from this sender, whichever side is at fault. The attempt gets it in another way. */
    record TransferFailed(Worker sender, Failure failure) implements AttemptEvent {}

    /** The next token of a prompt that is being scored. */
    record Scored(OutputToken token) implements AttemptEvent {}

    /**
     * The worker has the whole prompt.
     *
     * @param sender the id of the last worker that was asked for blocks
     * @param computedTokens those that the generating worker computed
     * @param reusedTokens those that no worker computed
     */
    record Prefilled(
            @Nullable String sender,
            String transport,
            int transferredTokens,
            long transferredBytes,
            int computedTokens,
            CachedTokens reusedTokens)
            implements AttemptEvent {
        /** The transport of a hand-over of which the engine has given no evidence yet. */
        public static final String UNCONFIRMED = "unconfirmed";
    }

    /** The next token. */
    record Token(OutputToken token) implements AttemptEvent {}

    /** The worker has checked this many guessed tokens, and found so many right. */
    record Drafted(int tokens, int accepted) implements AttemptEvent {}

    /** The worker would like to be rid of the answer, and goes on with it meanwhile. */
    record MoveWanted() implements AttemptEvent {}

    /** Answers {@link Attempt#hold}: every token so far has been told. */
    record Held() implements AttemptEvent {}

    /** Replaces {@link Prefilled}, for a worker that tells only at the end where the prompt came from. */
    record Accounted(Prefilled prompt) implements AttemptEvent {}

    /** The worker will generate no more. */
    record Finished(FinishReason reason) implements AttemptEvent {}

    /** The attempt cannot go on. */
    record Failed(Failure failure) implements AttemptEvent {}
}
