package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.request.Conversation;
import java.util.LinkedHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.StringNode;

/** A model's defaults for thinking, as variables of its template. They give way to whatever a request says against them. */
final class ThinkingDefaults {
    private static final String SWITCH = "enable_thinking";
    private static final String EFFORT = "reasoning_effort";

    private ThinkingDefaults() {}

    static Conversation fill(Conversation chat, ModelSettings.Defaults defaults) {
        var arguments = new LinkedHashMap<>(chat.templateArguments());
        String effort = defaults.reasoningEffort();
        boolean noEffort = "none".equals(effort);
        Boolean thinking = noEffort ? Boolean.FALSE : defaults.thinking();
        // Some templates have a shorter name for the switch.
        JsonNode asked = arguments.getOrDefault(SWITCH, arguments.get("thinking"));
        if (thinking != null && asked == null && (thinking || !arguments.containsKey(EFFORT))) {
            arguments.put(SWITCH, BooleanNode.valueOf(thinking));
        }
        if (effort != null && !effort.isBlank() && (asked == null || asked.asBoolean(true) != noEffort)) {
            arguments.putIfAbsent(EFFORT, StringNode.valueOf(effort));
        }
        return new Conversation(
                chat.messages(), chat.tools(), chat.addGenerationPrompt(), chat.continueFinalMessage(), arguments);
    }
}
