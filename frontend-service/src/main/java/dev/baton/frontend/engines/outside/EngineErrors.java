package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.protocol.WorkerError;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What the engines' error replies mean. */
public final class EngineErrors {
    private static final int MAX_MESSAGE_CHARS = 300;
    private static final Pattern TOO_LONG =
            Pattern.compile("context length|max_model_len|max_seq_len|max_input_len|max_num_tokens");

    private EngineErrors() {}

    /** The message is under {@code error}, or at the top. Any other text in the body may quote the request. */
    public static WorkerFault of(int status, JsonNode body) {
        String message =
                (body.has("error") ? body.path("error") : body).path("message").asString("");
        WorkerError.Code code = switch (status) {
            case 400, 422 ->
                TOO_LONG.matcher(message).find() ? WorkerError.Code.TOO_LONG : WorkerError.Code.INVALID_REQUEST;
            case 401, 403 -> WorkerError.Code.UNAUTHORIZED;
            case 404 -> WorkerError.Code.RESTARTED;
            case 413 -> WorkerError.Code.TOO_LONG;
            case 429, 503 -> WorkerError.Code.OVERLOADED;
            default -> WorkerError.Code.INTERNAL;
        };
        String hint = switch (status) {
            case 401, 403 -> ": check the model's api-key";
            case 404 -> ": it lacks a route that this engine has";
            case 503 -> ": it is starting, stopping or full";
            default -> "";
        };
        return fault(code, message.isBlank() ? "HTTP status " + status + hint : message);
    }

    /** Throws what an event tells, if it is an error. Those come under status 200. */
    public static void check(JsonNode event) {
        if (event.hasNonNull("error")) {
            throw of(
                    event.path("error").path("code").asInt(0) == 0
                            ? 500
                            : event.path("error").path("code").asInt(),
                    event);
        }
    }

    /** With the message as one short line. */
    public static WorkerFault fault(WorkerError.Code code, String message) {
        String line = message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS))
                .replaceAll("\\p{Cntrl}", " ");
        return WorkerFault.refused(new WorkerError(code, line));
    }
}
