package dev.baton.frontend.grammar;

import dev.baton.frontend.grammar.Regex.Condition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Flattens references and combinators into a choice of {@link Shape}s, and answers questions about those. */
final class Shapes {
    static final int MAX_UNIONS = 64;

    /** How many levels of properties are searched for what tells two branches of a {@code oneOf} apart. */
    private static final int DISCRIMINATOR_DEPTH = 3;

    private static final Comparator<JsonNode> SAME_VALUE =
            (a, b) -> a.isNumber() && b.isNumber() ? a.decimalValue().compareTo(b.decimalValue()) : a.equals(b) ? 0 : 1;

    private static final int STEPS_PER_PATTERN_CHAR = 32;

    private record Union(JsonNode branches, boolean exclusive) {}

    private final SchemaDocument document;
    private final Grammar grammar;
    private final Map<String, List<Condition>> parsed = new HashMap<>();

    Shapes(SchemaDocument document, Grammar grammar) {
        this.document = document;
        this.grammar = grammar;
    }

    /** The shapes of the values that satisfy all these subschemas. */
    List<Shape> of(List<JsonNode> schemas) {
        return expand(schemas, true);
    }

    private List<Shape> expand(List<JsonNode> schemas, boolean checkOneOf) {
        var shapes = new ArrayList<Shape>();
        choose(schemas, List.of(), List.of(), List.of(), checkOneOf, shapes);
        return shapes;
    }

    /** Adds subschemas to the parts so far, then takes each branch of the next union. Rivals must not match. */
    private void choose(
            List<JsonNode> added,
            List<JsonNode> partsSoFar,
            List<Union> unionsSoFar,
            List<JsonNode> rivals,
            boolean checkOneOf,
            List<Shape> found) {
        grammar.spend(1 + partsSoFar.size() + rivals.size());
        var parts = new ArrayList<>(partsSoFar);
        var unions = new ArrayList<>(unionsSoFar);
        var seen = new BitSet();
        parts.forEach(part -> seen.set(document.id(part)));
        added.forEach(schema -> flatten(schema, seen, parts, unions));
        var shape = new Shape(parts);
        if (unions.isEmpty()) {
            if (!rivals.stream().allMatch(rival -> excludes(shape, List.of(rival), DISCRIMINATOR_DEPTH))) {
                document.cannotEnforce(
                        SchemaException.unsupported("oneOf", "where a value could match two branches: use 'anyOf'"));
            }
            found.add(shape);
            return;
        } else if (shape.all("anyOf").size() + shape.all("oneOf").size() > MAX_UNIONS) {
            throw SchemaException.limit("unions on one value", MAX_UNIONS);
        }
        Union union = unions.remove(0);
        for (int i = 0; i < union.branches().size(); i++) {
            var others = new ArrayList<>(rivals);
            if (union.exclusive() && checkOneOf) {
                union.branches().forEach(others::add);
                others.remove(rivals.size() + i);
            }
            choose(List.of(union.branches().get(i)), parts, unions, others, checkOneOf, found);
        }
    }

    private void flatten(JsonNode schema, BitSet seen, List<JsonNode> parts, List<Union> unions) {
        grammar.spend(1 + schema.size());
        if (seen.get(document.id(schema))) {
            return;
        }
        seen.set(document.id(schema));
        // What a schema builds on comes first, so that inherited properties do.
        if (schema.has("$ref")) {
            flatten(document.resolve(schema.get("$ref")), seen, parts, unions);
        }
        schema.path("allOf").forEach(part -> flatten(part, seen, parts, unions));
        parts.add(schema);
        grammar.spend(schema.path("properties").size() + schema.path("required").size());
        for (String keyword : List.of("anyOf", "oneOf")) {
            if (schema.hasNonNull(keyword)) {
                unions.add(new Union(schema.get(keyword), keyword.equals("oneOf")));
            }
        }
    }

    /** Whether it is certain that nothing which we write for a shape satisfies these subschemas. */
    private boolean excludes(Shape written, List<JsonNode> schemas, int depth) {
        return expand(schemas, false).stream().allMatch(rival -> {
            grammar.spend(written.parts().size());
            if (!written.enumerations().isEmpty()) {
                return values(written).stream().noneMatch(value -> mayAdmit(rival, value));
            }
            var shared = new HashSet<>(written.typesToWrite());
            shared.retainAll(rival.types());
            return shared.isEmpty()
                    || (shared.equals(Set.of("object")) && depth > 0 && propertiesDiffer(written, rival, depth));
        });
    }

    private boolean propertiesDiffer(Shape written, Shape rival, int depth) {
        Set<String> names = written.names();
        grammar.spend(names.size() * (written.parts().size() + rival.parts().size()));
        if (!written.isOpen() && !names.containsAll(rival.required())) {
            return true;
        }
        var present = new LinkedHashSet<>(written.required());
        present.addAll(rival.required());
        return present.stream()
                .anyMatch(name -> expand(written.property(name), false).stream()
                        .allMatch(inner -> excludes(inner, rival.property(name), depth - 1)));
    }

    /** The listed values of a shape that its other keywords allow. */
    List<JsonNode> values(Shape shape) {
        List<JsonNode> listed = shape.enumerations().get(0);
        var others = new ArrayList<>(shape.enumerations());
        others.remove(0);
        boolean structured = Stream.of(
                        "properties",
                        "required",
                        "additionalProperties",
                        "propertyNames",
                        "items",
                        "prefixItems",
                        "minItems",
                        "maxItems")
                .anyMatch(keyword -> !shape.all(keyword).isEmpty());
        if (structured && listed.stream().anyMatch(JsonNode::isContainer)) {
            document.cannotEnforce(
                    SchemaException.unsupported("enum", "with objects or arrays that other keywords also constrain"));
        }
        return listed.stream()
                .filter(value -> isListed(value, others) && fits(shape, value))
                .toList();
    }

    /** Exact for scalars. Of an object or an array it checks only the type. */
    boolean mayAdmit(Shape shape, JsonNode value) {
        return isListed(value, shape.enumerations()) && fits(shape, value);
    }

    private boolean isListed(JsonNode value, List<List<JsonNode>> enumerations) {
        enumerations.forEach(listed -> grammar.spend(listed.size()));
        return enumerations.stream()
                .allMatch(listed -> listed.stream().anyMatch(each -> each.equals(SAME_VALUE, value)));
    }

    private boolean fits(Shape shape, JsonNode value) {
        grammar.spend(1 + shape.parts().size());
        if (value.isNumber()) {
            return shape.types().contains(value.canConvertToExactIntegral() ? "integer" : "number")
                    && shape.range().admits(value.decimalValue());
        } else if (!shape.types().contains(value.getNodeType().name().toLowerCase(Locale.ROOT))) {
            return false;
        } else if (!value.isString()) {
            return true;
        }
        String text = value.asString();
        int length = text.codePointCount(0, text.length());
        List<Condition> conditions = patterns(shape);
        return length >= shape.atLeast("minLength")
                && length <= shape.atMost("maxLength")
                && (conditions.isEmpty() || new Automaton(grammar, conditions).matches(text));
    }

    List<Condition> patterns(Shape shape) {
        var conditions = new ArrayList<Condition>();
        for (JsonNode pattern : shape.all("pattern")) {
            conditions.addAll(parsed.computeIfAbsent(pattern.asString(), this::parse));
        }
        return conditions;
    }

    private List<Condition> parse(String pattern) {
        grammar.spend(Math.min(pattern.length(), RegexParser.MAX_PATTERN_CHARS) * STEPS_PER_PATTERN_CHAR);
        try {
            return RegexParser.search(pattern);
        } catch (SchemaException unsupported) {
            document.cannotEnforce(unsupported);
            return List.of();
        }
    }
}
