package dev.baton.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a generate stream:
 *
 * <pre>
 * Admitted (AwaitingBlocks | Progress | BlockRejected | Scored)* Prefilled (Token | Drafted | MoveWanted | Held)* Finished
 * </pre>
 *
 * <p>{@link Heartbeat} may come anywhere, and {@link Failed} may end the stream anywhere.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "event")
public sealed interface DecodeEvent {
    /** The worker lives, and its engine is not stuck. */
    record Heartbeat() implements DecodeEvent {}

    /**
     * The request is valid and has its KV reservation.
     *
     * @param cachedTokens how long a prefix the worker's own cache held
     * @param ticket the id by which later calls name this stream
     */
    record Admitted(int cachedTokens, long ticket) implements DecodeEvent {}

    /** The frontend must now hand this ticket to a prefill worker, or send a {@link SwitchSource}. */
    record AwaitingBlocks(Ticket ticket) implements DecodeEvent {}

    /** The positions before this one are in the worker's KV cache. */
    record Progress(int position) implements DecodeEvent {}

    /** The next tokens of the prompt, with their log probabilities. The prompt's first token has none. */
    record Scored(List<Token> tokens) implements DecodeEvent {}

    /** A block was missing or bad. The rest of its epoch is ignored until the frontend sends a {@link SwitchSource}. */
    record BlockRejected(int from, String reason) implements DecodeEvent {}

    /**
     * The prompt is whole, and its full blocks are cached before the worker looks at another request.
     *
     * @param transport the backend that carried the last block, or {@code none}
     * @param computedTokens those of the request's tokens that the decode worker computed, the last one included
     * @param reusedTokens those that no worker computed
     */
    record Prefilled(
            String transport,
            int transferredTokens,
            long transferredBytes,
            int computedTokens,
            CachedTokens reusedTokens)
            implements DecodeEvent {}

    /**
     * One generated token.
     *
     * @param bytes empty for a token that ends the generation, which still counts as output
     * @param control the bytes are a control token's text, which only a tool-call or reasoning parser wants
     * @param endsGeneration nothing may follow, even if the worker dies before {@link Finished}. Empty bytes do not tell
     *     this, as some ordinary tokens have none
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Token(
            int id, byte[] bytes, boolean control, @Nullable Logprobs logprobs, boolean endsGeneration)
            implements DecodeEvent {
        public Token(int id, byte[] bytes, boolean control, @Nullable Logprobs logprobs) {
            this(id, bytes, control, logprobs, false);
        }
    }

    /** A batch has checked a draft of this many tokens. Those that it accepted follow, as any others. */
    record Drafted(int tokens, int accepted) implements DecodeEvent {}

    /** The worker drains, or was lent and has its own work again. It says so once, and goes on until it is held. */
    record MoveWanted() implements DecodeEvent {}

    /** Answers a {@link Hold}. The worker has the KV of every token so far but the last, and sends no more. */
    record Held() implements DecodeEvent {}

    /** The answer is complete. */
    record Finished(FinishReason reason) implements DecodeEvent {}

    /** The worker has freed the request. */
    record Failed(WorkerError error) implements DecodeEvent {}

    /** A token's log probability, and the likeliest tokens in its place. */
    record Logprobs(float logprob, List<Candidate> top) {}

    /** One of the likeliest tokens. */
    record Candidate(int id, byte[] bytes, float logprob) {}

    /** Why an answer ended. */
    enum FinishReason {
        STOP,
        LENGTH
    }
}
