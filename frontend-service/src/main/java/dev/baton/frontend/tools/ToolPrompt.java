package dev.baton.frontend.tools;

import dev.baton.frontend.template.ChatTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Teaches {@link ToolFormat#HERMES} through ordinary messages, for a chat template that knows nothing of tools. */
public final class ToolPrompt {
    private static final String INSTRUCTIONS = """
            You can call these functions:
            <tools>
            %s
            </tools>

            To call one, reply in this form, with one block for each call:
            <tool_call>
            {"name": "the function's name", "arguments": {"a parameter": "its value"}}
            </tool_call>""";

    private ToolPrompt() {}

    /**
     * Rewrites a conversation so that it needs no support for tools: they are described at its start, earlier calls
     * become the assistant's text, and their results the user's. Render the result without tools.
     *
     * @param tools the request's definitions; with none, only earlier calls and results are rewritten
     * @param systemMessage whether the template shows a system message; if not, the user's first message takes its place
     */
    public static List<JsonNode> describe(
            List<? extends JsonNode> messages, List<? extends JsonNode> tools, boolean systemMessage) {
        var rewritten = new ArrayList<JsonNode>();
        boolean afterResult = false;
        for (JsonNode message : messages) {
            boolean result = role(message).equals("tool");
            if (result) {
                String earlier = afterResult ? text(rewritten.remove(rewritten.size() - 1)) + "\n" : "";
                rewritten.add(message("user", earlier + "<tool_response>\n" + text(message) + "\n</tool_response>"));
            } else {
                rewritten.add(
                        message.path("tool_calls").isEmpty() ? message : message(role(message), withCalls(message)));
            }
            afterResult = result;
        }
        if (!tools.isEmpty()) {
            String description = INSTRUCTIONS.formatted(
                    tools.stream().map(JsonNode::toString).collect(Collectors.joining("\n")));
            String firstRole = rewritten.isEmpty() ? "" : role(rewritten.get(0));
            if (firstRole.equals("system") || firstRole.equals("developer")) {
                rewritten.set(0, message(firstRole, text(rewritten.get(0)) + "\n\n" + description));
            } else if (!systemMessage && firstRole.equals("user")) {
                rewritten.set(0, message(firstRole, description + "\n\n" + text(rewritten.get(0))));
            } else {
                rewritten.add(0, message(systemMessage ? "system" : "user", description));
            }
        }
        return rewritten;
    }

    private static String withCalls(JsonNode message) {
        var text = new StringBuilder(text(message));
        for (JsonNode call : message.get("tool_calls")) {
            JsonNode function = call.path("function");
            JsonNode given = function.path("arguments");
            String arguments = given.isObject() ? given.toString() : given.asString("");
            text.append(text.isEmpty() ? "" : "\n")
                    .append("<tool_call>\n{\"name\": ")
                    .append(function.path("name"))
                    .append(", \"arguments\": ")
                    .append(arguments.isBlank() ? "{}" : arguments)
                    .append("}\n</tool_call>");
        }
        return text.toString();
    }

    private static String role(JsonNode message) {
        return message.path("role").asString("");
    }

    private static String text(JsonNode message) {
        return ChatTemplate.textOf(message.path("content"));
    }

    private static JsonNode message(String role, String content) {
        return JsonNodeFactory.instance.objectNode().put("role", role).put("content", content);
    }
}
