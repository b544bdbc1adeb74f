package dev.baton.frontend.template;

import java.util.List;
import java.util.Map;

/**
 * What a chat template is given. Messages, tools and the values of kwargs are plain data (maps, lists, strings,
 * numbers, booleans, null) or Jackson nodes, in the shapes of the OpenAI API.
 *
 * @param messages each with a {@code role} that the caller has checked against a fixed set, because roles count as the
 *     template's own text
 * @param tools empty when there are none
 * @param bosToken the text of the model's BOS token, or empty
 * @param eosToken the text of the model's EOS token, or empty
 * @param kwargs further variables, such as {@code enable_thinking}
 */
public record ChatInput(
        List<?> messages,
        List<?> tools,
        String bosToken,
        String eosToken,
        boolean addGenerationPrompt,
        Map<String, ?> kwargs) {}
