package dev.baton.frontend.grammar;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A whole schema, checked once for size, for keywords that cannot be enforced, and for references that lead nowhere. */
final class SchemaDocument {
    static final int MAX_VALUES = 50_000;
    static final int MAX_DEPTH = 64;

    /** Assertions that a grammar cannot make. A word that JSON Schema does not define asserts nothing. */
    private static final List<String> UNSUPPORTED = List.of(
            "not",
            "if",
            "dependencies",
            "dependentRequired",
            "dependentSchemas",
            "patternProperties",
            "minProperties",
            "maxProperties",
            "contains",
            "uniqueItems",
            "multipleOf",
            "unevaluatedItems",
            "unevaluatedProperties",
            "$dynamicRef",
            "$recursiveRef");

    private static final List<String> COMBINATORS = List.of("allOf", "anyOf", "oneOf");

    private final JsonNode root;
    private final boolean strict;

    /** Numbers each subschema, so that a set of them has a cheap key. */
    private final IdentityHashMap<JsonNode, Integer> ids = new IdentityHashMap<>();

    private final IdentityHashMap<JsonNode, Integer> heights = new IdentityHashMap<>();
    private final Deque<JsonNode> unchecked = new ArrayDeque<>();
    private int values;

    SchemaDocument(JsonNode root, boolean strict) {
        this.root = root;
        this.strict = strict;
        measure(root, 0);
        unchecked.add(root);
        while (!unchecked.isEmpty()) {
            check(unchecked.remove(), 0);
        }
    }

    int id(JsonNode schema) {
        return ids.computeIfAbsent(schema, unused -> ids.size());
    }

    /** Fails a strict schema. Any other goes on without the keyword. */
    void cannotEnforce(SchemaException reason) {
        if (strict) {
            throw reason;
        }
    }

    JsonNode resolve(JsonNode reference) {
        String target = reference.isString() ? reference.asString() : "";
        if (!target.equals("#") && !target.startsWith("#/")) {
            throw SchemaException.unsupported("$ref", "unless it is a path inside the schema, such as #/$defs/Name");
        }
        JsonNode found = root.at(target.substring(1));
        if (found.isMissingNode() && target.matches("([^%]|%\\p{XDigit}{2})*+")) {
            found = root.at(URLDecoder.decode(target.substring(1).replace("+", "%2B"), StandardCharsets.UTF_8));
        }
        if (found.isMissingNode()) {
            throw new SchemaException("the schema's '$ref' to " + target + " leads nowhere");
        }
        return found;
    }

    private void measure(JsonNode node, int depth) {
        if (depth > MAX_DEPTH) {
            throw SchemaException.limit("levels of nesting", MAX_DEPTH);
        } else if (++values > MAX_VALUES) {
            throw SchemaException.limit("JSON values", MAX_VALUES);
        } else if (node.isDouble() && !Double.isFinite(node.doubleValue())) {
            throw new SchemaException("the schema has a number that is too large");
        }
        node.forEach(child -> measure(child, depth + 1));
    }

    /** Returns the length of the longest chain of subschemas that apply to the same value as this one. */
    private int check(JsonNode schema, int depth) {
        int height = heights.getOrDefault(schema, 0);
        if (depth + height > MAX_DEPTH) {
            throw SchemaException.limit(
                    "steps through '$ref' and unions to reach a value: does it refer only to itself?", MAX_DEPTH);
        } else if (height > 0) {
            return height;
        }
        checkKeywords(schema);
        if (schema.has("$ref")) {
            height = check(resolve(schema.get("$ref")), depth + 1);
        }
        for (String combinator : COMBINATORS) {
            for (JsonNode branch : schema.path(combinator)) {
                height = Math.max(height, check(branch, depth + 1));
            }
        }
        schema.path("properties").forEach(unchecked::add);
        for (String keyword :
                List.of("items", "prefixItems", "additionalItems", "additionalProperties", "propertyNames")) {
            JsonNode child = schema.path(keyword);
            if (child.isArray() && (keyword.equals("items") || keyword.equals("prefixItems"))) {
                child.forEach(unchecked::add);
            } else if (schema.hasNonNull(keyword)) {
                unchecked.add(child);
            }
        }
        heights.put(schema, height + 1);
        return height + 1;
    }

    private void checkKeywords(JsonNode schema) {
        if (!schema.isObject() && !schema.isBoolean()) {
            throw new SchemaException("a schema must be an object or a boolean");
        }
        for (String keyword : UNSUPPORTED) {
            if (schema.hasNonNull(keyword)
                    && !(keyword.equals("uniqueItems") && !schema.get(keyword).asBoolean(true))) {
                cannotEnforce(SchemaException.unsupported(keyword, ""));
            }
        }
        if (schema.has("$id")
                && !schema.get("$id").equals(root.get("$id"))
                && !schema.findValues("$ref").isEmpty()) {
            throw SchemaException.unsupported("$id", "on a subschema that uses '$ref'");
        }
        require(schema, "a list", JsonNode::isArray, "allOf", "anyOf", "oneOf", "enum", "prefixItems");
        require(
                schema,
                "a list of names",
                node -> node.isArray() && node.valueStream().allMatch(JsonNode::isString),
                "required");
        require(schema, "an object", JsonNode::isObject, "properties");
        require(schema, "a string", JsonNode::isString, "pattern", "format");
        require(schema, "a number", JsonNode::isNumber, "minimum", "maximum");
        require(
                schema,
                "a number",
                node -> node.isNumber() || node.isBoolean(),
                "exclusiveMinimum",
                "exclusiveMaximum");
        require(
                schema,
                "a whole number, zero or more",
                node -> node.canConvertToExactIntegral() && node.decimalValue().signum() >= 0,
                "minLength",
                "maxLength",
                "minItems",
                "maxItems");
        require(
                schema,
                "one or more of " + String.join(", ", Shape.TYPES),
                node -> (node.isArray() ? node.valueStream() : Stream.of(node))
                        .allMatch(type -> type.isString() && Shape.TYPES.contains(type.asString())),
                "type");
    }

    private static void require(JsonNode schema, String what, Predicate<JsonNode> test, String... keywords) {
        for (String keyword : keywords) {
            if (schema.hasNonNull(keyword) && !test.test(schema.get(keyword))) {
                throw SchemaException.invalid(keyword, what);
            }
        }
    }
}
