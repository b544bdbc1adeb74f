package dev.baton.frontend.engines.outside;

import dev.baton.frontend.routing.FinishReason;
import dev.baton.protocol.WorkerError;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One event of a decode leg.
 *
 * @param scores the prompt's tokens, where they were asked for
 * @param generated how many tokens the worker says that it has generated in all, if it says
 * @param account where the prompt's KV came from, if it says
 */
public record Chunk(
        List<Token> scores,
        List<Token> tokens,
        @Nullable FinishReason finish,
        @Nullable Integer generated,
        @Nullable Account account) {

    /** A token, with its log probability and the likeliest others where they were asked for. */
    public record Token(int id, @Nullable Float logprob, List<Token> top) {
        public Token(int id) {
            this(id, null, List.of());
        }
    }

    /**
     * The engine's own evidence.
     *
     * @param transferredTokens the prompt tokens that the decode worker had from a hand-over
     * @param cachedTokens those that no worker computed
     */
    public record Account(int transferredTokens, int cachedTokens) {}

    /** The ids of a JSON array, which may be missing. */
    public static int[] ids(JsonNode array) {
        int[] ids = new int[array.size()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = array.path(i).intValue();
        }
        return ids;
    }

    /** Null while the answer goes on. Any reason but the two means that the worker gave the answer up. */
    public static @Nullable FinishReason finishReason(JsonNode reason) {
        return switch (reason.asString("")) {
            case "" -> null;
            case "stop" -> FinishReason.STOP;
            case "length" -> FinishReason.LENGTH;
            default -> throw EngineErrors.fault(WorkerError.Code.DRAINING, "it ended the answer with " + reason);
        };
    }
}
