package dev.baton.frontend.tools;

import static dev.baton.frontend.grammar.Term.literal;

import dev.baton.frontend.grammar.Grammar;
import dev.baton.frontend.grammar.SchemaException;
import dev.baton.frontend.grammar.SchemaGrammar;
import dev.baton.frontend.grammar.Term;
import dev.baton.frontend.grammar.Thinking;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The grammar that makes a model call a tool, laid out exactly as its template writes calls. */
public final class ToolGrammar {
    private static final int MISTRAL_ID_LENGTH = 9;

    private final Grammar grammar = new Grammar();
    private final ToolFormat format;

    private ToolGrammar(ToolFormat format) {
        this.format = format;
    }

    /**
     * The GBNF for a reply that is nothing but calls, or a {@link SchemaException} that names the tool at fault.
     *
     * @param tools all of the request's for {@code required}, or only the one that it names
     * @param parallel whether there may be more than one call
     */
    public static String requiring(ToolFormat format, List<Tool> tools, boolean parallel, Thinking thinking) {
        var builder = new ToolGrammar(format);
        return builder.grammar.toGbnf(thinking.before(builder.calls(tools, parallel), builder.grammar));
    }

    /** The GBNF for a reply that is either calls or JSON of this schema, for a request with tools and a response format. */
    public static String allowing(
            ToolFormat format, List<Tool> tools, boolean parallel, JsonNode answerSchema, Thinking thinking) {
        var builder = new ToolGrammar(format);
        Grammar grammar = builder.grammar;
        Term answer = new SchemaGrammar(grammar, answerSchema, true).value(answerSchema);
        return grammar.toGbnf(thinking.before(grammar.anyOf(List.of(builder.calls(tools, parallel), answer)), grammar));
    }

    private Term calls(List<Tool> tools, boolean parallel) {
        Term call = grammar.anyOf(tools.stream().map(this::call).toList());
        String separator = switch (format) {
            case HERMES, QWEN_XML, LLAMA_3 -> "\n";
            case MISTRAL -> ", ";
            case MISTRAL_ARGS -> "";
        };
        Term more = parallel
                ? grammar.repeat(grammar.sequence(literal(separator), call), 0, Grammar.UNBOUNDED)
                : Term.EMPTY;
        return switch (format) {
            case LLAMA_3 -> grammar.sequence(grammar.optional(literal(format.opener())), call, more);
            case MISTRAL ->
                grammar.sequence(
                        literal(format.opener()),
                        grammar.optional(literal(" ")),
                        literal("["),
                        call,
                        more,
                        literal("]"));
            case HERMES, QWEN_XML, MISTRAL_ARGS -> grammar.sequence(call, more);
        };
    }

    private Term call(Tool tool) {
        Term arguments;
        try {
            var schema = new SchemaGrammar(grammar, tool.parameters(), tool.strict());
            arguments = format == ToolFormat.QWEN_XML ? taggedParameters(tool, schema) : schema.object();
        } catch (SchemaException e) {
            throw new SchemaException("tool '" + tool.name() + "': " + e.getMessage());
        }
        String named = "{\"name\": \"" + tool.name() + "\", ";
        return switch (format) {
            case HERMES ->
                grammar.sequence(
                        literal("<tool_call>\n" + named + "\"arguments\": "), arguments, literal("}\n</tool_call>"));
            case QWEN_XML ->
                grammar.sequence(
                        literal("<tool_call>\n<function=" + tool.name() + ">\n"),
                        arguments,
                        literal("</function>\n</tool_call>"));
            case LLAMA_3 -> grammar.sequence(literal(named + "\"parameters\": "), arguments, literal("}"));
            case MISTRAL ->
                grammar.sequence(
                        literal(named + "\"arguments\": "), arguments, mistralId(", \"id\": \"", "\""), literal("}"));
            case MISTRAL_ARGS ->
                grammar.sequence(
                        literal(format.opener() + tool.name()),
                        mistralId("[CALL_ID]", ""),
                        literal("[ARGS]"),
                        arguments);
        };
    }

    private Term mistralId(String before, String after) {
        Term id = grammar.repeat(new Term.Terminal("[a-zA-Z0-9]"), MISTRAL_ID_LENGTH, MISTRAL_ID_LENGTH);
        return grammar.optional(literal(before), id, literal(after));
    }

    /** A string with constraints is written in quotes here, since only then can the schema's rules apply to it. */
    private Term taggedParameters(Tool tool, SchemaGrammar schema) {
        JsonNode properties = tool.parameters().path("properties");
        Set<String> required = tool.parameters()
                .path("required")
                .valueStream()
                .map(JsonNode::asString)
                .collect(Collectors.toSet());
        boolean combined =
                Stream.of("$ref", "allOf", "anyOf", "oneOf", "enum", "const").anyMatch(tool.parameters()::has);
        if (combined
                || !properties.propertyNames().containsAll(required)
                || !properties.propertyNames().stream().allMatch(name -> name.matches("[^>\\n]{1,256}"))) {
            throw new SchemaException(
                    "this model's format needs every parameter listed by a plain name under 'properties'");
        }
        var parameters = new ArrayList<Term>();
        properties.forEachEntry((name, property) -> {
            Term value = XmlCallReader.isPlainText(property)
                    ? grammar.textThrough(XmlCallReader.END_OF_PARAMETER)
                    : grammar.sequence(schema.value(property), literal("\n" + XmlCallReader.END_OF_PARAMETER));
            Term parameter = grammar.sequence(literal("<parameter=" + name + ">\n"), value, literal("\n"));
            parameters.add(required.contains(name) ? parameter : grammar.optional(parameter));
        });
        return grammar.sequence(parameters.toArray(Term[]::new));
    }
}
