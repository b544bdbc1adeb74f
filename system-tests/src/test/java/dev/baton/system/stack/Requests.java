package dev.baton.system.stack;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Bodies for {@code /v1/completions}, and readings of its streams. */
public final class Requests {
    public static final String COMPLETIONS = "/v1/completions";

    private Requests() {}

    /** Ids that every model has. Another seed shares no cached block. */
    public static int[] tokens(long seed, int count) {
        return new Random(seed).ints(count, 20, 250).toArray();
    }

    /** Exactly that many greedy tokens after a remote prefill. The extras are names and values in turn. */
    public static Map<String, Object> greedy(int[] prompt, int count, Object... extras) {
        var body = new HashMap<String, Object>(Map.of(
                "prompt",
                prompt,
                "max_tokens",
                count,
                "temperature",
                0,
                "ignore_eos",
                true,
                "baton",
                Map.of("remote_prefill", "always")));
        for (int i = 0; i < extras.length; i += 2) {
            body.put((String) extras[i], extras[i + 1]);
        }
        return body;
    }

    /** The same as a stream that ends with its usage. */
    public static Map<String, Object> streamed(Map<String, Object> body) {
        var streamed = new HashMap<>(body);
        streamed.put("stream", true);
        streamed.put("stream_options", Map.of("include_usage", true));
        return streamed;
    }

    public static String text(List<JsonNode> chunks) {
        return chunks.stream()
                .map(chunk -> chunk.at("/choices/0/text").asString(""))
                .collect(Collectors.joining());
    }

    /** The chunk that has the finish reason. Fails when the stream has none. */
    public static JsonNode finish(List<JsonNode> chunks) {
        return chunks.stream()
                .filter(chunk -> chunk.at("/choices/0/finish_reason").isString())
                .findFirst()
                .orElseThrow(() -> new AssertionError(
                        "The stream ended with " + chunks.subList(Math.max(0, chunks.size() - 1), chunks.size())));
    }

    public static int completionTokens(List<JsonNode> chunks) {
        return chunks.get(chunks.size() - 1).at("/usage/completion_tokens").asInt(-1);
    }
}
