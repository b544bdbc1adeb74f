package dev.baton.frontend.engines.outside;

import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** One POST to a worker. */
public record Call(String path, ObjectNode body, Map<String, String> headers) {
    public Call(String path, ObjectNode body) {
        this(path, body, Map.of());
    }
}
