package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** The form that an answer must have. */
public sealed interface Constraint {
    /** The field that asked for it. */
    String param();

    /** JSON that fits a schema. */
    record Schema(String param, JsonNode schema) implements Constraint {}

    /** Text that fits a GBNF grammar. */
    record Grammar(String param, String gbnf) implements Constraint {}

    /** Null for free text. */
    static @Nullable Constraint read(Field body) {
        Constraint format = responseFormat(body.get("response_format"));
        Field grammar = body.get("grammar");
        // llama-server's clients send an empty grammar for none.
        if (!grammar.present() || grammar.string(Limits.SCHEMA_CHARACTERS).isEmpty()) {
            return format;
        }
        if (format != null) {
            throw grammar.invalid("cannot be combined with response_format");
        }
        return new Grammar(grammar.path(), grammar.string());
    }

    private static @Nullable Constraint responseFormat(Field format) {
        if (!format.present()) {
            return null;
        }
        return switch (format.get("type").oneOf("text", "json_object", "json_schema")) {
            case "json_object" -> {
                if (format.get("schema").present()) {
                    throw ApiException.unsupported(
                            format.get("schema").path(), "is not supported; use the type json_schema");
                }
                yield new Schema(
                        format.path(), JsonNodeFactory.instance.objectNode().put("type", "object"));
            }
            case "json_schema" -> {
                Field schema = format.get("json_schema").get("schema");
                yield new Schema(schema.path(), schema.schema());
            }
            default -> null;
        };
    }
}
