package dev.baton.frontend.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Turns Jackson's nodes and JSON text into maps, lists, strings, numbers, booleans and null. */
final class PlainData {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private PlainData() {}

    static @Nullable Object of(@Nullable Object data) {
        if (data instanceof JsonNode node) {
            return node.isMissingNode() ? null : JSON.treeToValue(node, Object.class);
        } else if (data instanceof List<?> list) {
            var items = new ArrayList<@Nullable Object>();
            list.forEach(item -> items.add(of(item)));
            return items;
        } else if (data instanceof Map<?, ?> map) {
            var entries = new LinkedHashMap<Object, @Nullable Object>();
            map.forEach((key, value) -> entries.put(key, of(value)));
            return entries;
        }
        return data;
    }

    /** The object that this JSON text holds, or the text itself when it holds anything else. */
    static Object objectOrText(String json) {
        try {
            return JSON.readValue(json, Object.class) instanceof Map<?, ?> object ? object : json;
        } catch (JacksonException malformed) {
            return json;
        }
    }
}
