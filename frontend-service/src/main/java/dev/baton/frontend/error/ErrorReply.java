package dev.baton.frontend.error;

import org.springframework.http.HttpStatus;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's error object, the same in a reply's body and in a stream's last event. */
public final class ErrorReply {
    private ErrorReply() {}

    public static ObjectNode of(ApiException error) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("error")
                .put("message", error.getMessage())
                .put("type", type(error.status()))
                .put("param", error.param())
                .put("code", error.code());
        return body;
    }

    private static String type(int status) {
        if (status == HttpStatus.TOO_MANY_REQUESTS.value()) {
            return "rate_limit_error";
        }
        return status >= HttpStatus.INTERNAL_SERVER_ERROR.value() ? "server_error" : "invalid_request_error";
    }
}
