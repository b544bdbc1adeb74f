package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * What a chat template is to render. Messages are checked here, and stay in OpenAI's shape.
 *
 * @param templateArguments further variables for the template
 */
public record Conversation(
        List<JsonNode> messages, Toolbox tools, boolean addGenerationPrompt, Map<String, JsonNode> templateArguments) {

    static Conversation read(Field body) {
        Field list = body.get("messages");
        List<Field> messages = list.items(Limits.MESSAGES);
        if (messages.isEmpty()) {
            throw list.present() ? list.invalid("must hold at least one message") : list.wrongType("an array");
        }
        long argumentValues = 0;
        for (Field message : messages) {
            checkMessage(message);
            for (Field call : message.get("tool_calls").items(Limits.TOOLS)) {
                argumentValues += checkCall(call);
            }
        }
        if (argumentValues > Limits.JSON_VALUES) {
            throw ApiException.pastLimit(
                    list.path(), "has tool calls with more than the limit of " + Limits.JSON_VALUES + " JSON values");
        }
        return new Conversation(
                messages.stream().map(Field::node).toList(),
                Toolbox.read(body),
                body.get("add_generation_prompt").flag(true),
                templateArguments(body));
    }

    private static void checkMessage(Field message) {
        message.object();
        String role = message.get("role").oneOf("system", "developer", "user", "assistant", "tool");
        for (String text : List.of("name", "tool_call_id", "reasoning_content")) {
            message.get(text).optionalString();
        }
        for (String unsupported : List.of("function_call", "audio")) {
            if (message.get(unsupported).present()) {
                throw ApiException.unsupported(message.get(unsupported).path(), "is not supported");
            }
        }
        Field content = message.get("content");
        if (content.node().isArray()) {
            content.items(Limits.JSON_VALUES).forEach(Conversation::checkPart);
        } else if (!content.node().isString() && (content.present() || !role.equals("assistant"))) {
            throw content.wrongType("a string or an array of parts");
        }
    }

    private static void checkPart(Field part) {
        if (part.node().isString()) {
            return;
        }
        String type = part.get("type").string();
        if (!type.equals("text") && !type.equals("refusal")) {
            throw ApiException.unsupported(
                    part.get("type").path(), "is " + ApiException.quote(type) + ", and only text is supported");
        }
        part.get(type).string();
    }

    /** The arguments are JSON inside a string, which templates want parsed: returns at most how many values that makes. */
    private static long checkCall(Field call) {
        call.get("id").optionalString();
        Field function = Toolbox.function(call);
        function.get("name").string();
        Field arguments = function.get("arguments");
        if (!arguments.present() || arguments.node().isObject()) {
            return 0;
        }
        return arguments
                .string()
                .chars()
                .filter(each -> each == ',' || each == '[' || each == '{')
                .count();
    }

    private static Map<String, JsonNode> templateArguments(Field body) {
        var arguments = new LinkedHashMap<String, JsonNode>();
        Field effort = body.get("reasoning_effort");
        if (effort.optionalString() != null) {
            arguments.put(effort.path(), effort.node());
        }
        body.get("chat_template_kwargs").members(Limits.JSON_VALUES).forEach((name, value) -> {
            if (value.present()) {
                arguments.put(name, value.node());
            }
        });
        return arguments;
    }
}
