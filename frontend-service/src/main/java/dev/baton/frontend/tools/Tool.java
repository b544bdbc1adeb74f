package dev.baton.frontend.tools;

import dev.baton.frontend.grammar.SchemaException;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A function that the model may call.
 *
 * @param parameters the JSON schema of its arguments
 * @param strict whether a schema keyword that cannot be enforced is an error, rather than left to the model
 */
public record Tool(String name, JsonNode parameters, boolean strict) {
    /** Leaves out what would end a name early in one of the formats. */
    private static final Pattern NAME = Pattern.compile("[^\\p{C}\"\\\\<>\\[\\]]{1,128}");

    public Tool {
        if (!NAME.matcher(name).matches()) {
            throw new SchemaException(
                    "a tool's name must have 1 to 128 printable characters, without any of \" \\ < > [ ]");
        }
    }

    /** Reads an entry of a request's {@code tools}. A function without {@code parameters} takes none. */
    public static Tool of(JsonNode definition) {
        JsonNode function = definition.path("function");
        JsonNode parameters = function.hasNonNull("parameters")
                ? function.get("parameters")
                : JsonNodeFactory.instance.objectNode().put("additionalProperties", false);
        return new Tool(
                function.path("name").asString(""),
                parameters,
                function.path("strict").asBoolean(false));
    }
}
