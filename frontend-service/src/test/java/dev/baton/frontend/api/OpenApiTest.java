package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.MESSAGES;
import static dev.baton.frontend.api.RunningFrontend.RESPONSES;
import static dev.baton.frontend.api.RunningFrontend.TEXT;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.error;
import static dev.baton.frontend.api.RunningFrontend.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.placement.PrefillDecision;
import dev.baton.frontend.routing.Report;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class OpenApiTest {
    @RegisterExtension
    private static final RunningFrontend frontend = new RunningFrontend();

    private final JsonNode api = get("/openapi.json");

    @Test
    void describesExactlyTheRoutesThatExist() {
        var described = new ArrayList<String>();
        api.path("paths")
                .forEachEntry((path, item) -> item.propertyNames()
                        .forEach(method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));
        var real = new ArrayList<String>();
        frontend.context
                .getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
                .getHandlerMethods()
                .keySet()
                .forEach(route -> route.getMethodsCondition()
                        .getMethods()
                        .forEach(method -> route.getPatternsCondition()
                                .getPatterns()
                                .forEach(path -> real.add(
                                        method + " " + path.getPatternString().replace("{*", "{")))));

        assertThat(described).containsExactlyInAnyOrderElementsOf(real);
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(api.findValues("$ref"))
                .isNotEmpty()
                .noneMatch(
                        reference -> api.at(reference.asString().substring(1)).isMissingNode());
    }

    @ParameterizedTest
    @CsvSource({
        "ChatRequest, /v1/chat/completions",
        "TextRequest, /v1/completions",
        "ResponsesRequest, /v1/responses",
        "MessagesRequest, /v1/messages"
    })
    void everyDescribedFieldIsReadAndHeldToItsBounds(String schema, String path) {
        Map<String, JsonNode> fields = properties(schema(schema));

        assertThat(fields).containsKeys("temperature", "stream");
        fields.forEach((name, field) -> {
            ObjectNode body = json(chat(path.equals(RESPONSES) ? "\"input\": \"Hi\"" : "\"prompt\": \"Hi\""))
                    .asObject();
            boolean takesFlags = field.path("type").asString("").equals("boolean");
            assertRefused(path, body.set(name, json(takesFlags ? "7" : "true")), name);
            Map.of("minimum", -1, "maximum", 1).forEach((bound, step) -> {
                if (field.has(bound)) {
                    assertRefused(path, body.put(name, field.path(bound).doubleValue() + step), name);
                }
            });
        });
    }

    @Test
    void realRepliesHaveOnlyDescribedFields() {
        assertDescribed(frontend.reply(CHAT, chat("")), schema("Completion"));
        assertDescribed(frontend.reply(TEXT, "{\"prompt\": \"Hi\"}"), schema("Completion"));
        frontend.stream(CHAT, chat("\"stream\": true")).forEach(chunk -> assertDescribed(chunk, schema("Completion")));
        assertDescribed(frontend.reply(RESPONSES, "{\"input\": \"Hi\"}"), schema("Response"));
        assertDescribed(frontend.reply(MESSAGES, chat("")), schema("MessagesReply"));
        assertDescribed(get(MESSAGES), schema("MessagesError"));
        assertDescribed(get("/v1/models/stub"), schema("Model"));
        assertDescribed(get("/nothing"), schema("Error"));
        assertThat(get("/v1/cluster").at("/workers/0").propertyNames())
                .containsExactlyInAnyOrderElementsOf(
                        properties(schema("Worker")).keySet());
    }

    @Test
    void everyReasonToReadAPromptLocallyIsDescribed() {
        var reasons = new ArrayList<>(List.of(Report.TRANSFER_FAILED));
        Stream.of(PrefillDecision.values())
                .filter(decision -> !decision.remote())
                .forEach(decision -> reasons.add(decision.label()));

        assertThat(schema("Report").at("/properties/local_reason/enum"))
                .map(JsonNode::asString)
                .containsExactlyInAnyOrderElementsOf(reasons);
    }

    private static void assertRefused(String path, JsonNode body, String field) {
        HttpResponse<String> response = frontend.post(path, body.toString());
        if (path.equals(MESSAGES)) {
            assertThat(MessagesTest.error(response, 400, "invalid_request_error"))
                    .startsWith("'" + field + "'");
        } else {
            error(response, 400, field);
        }
    }

    private void assertDescribed(JsonNode value, JsonNode reference) {
        JsonNode schema = resolve(reference);
        if (value.isArray()) {
            value.forEach(item -> assertDescribed(item, schema.path("items")));
        } else if (value.isObject()) {
            Map<String, JsonNode> fields = properties(schema);
            if (!schema.path("additionalProperties").asBoolean(false)) {
                assertThat(fields.keySet()).containsAll(value.propertyNames());
            }
            fields.forEach((name, field) -> assertDescribed(value.path(name), field));
        }
    }

    private JsonNode resolve(JsonNode schema) {
        return schema.has("$ref") ? api.at(schema.path("$ref").asString().substring(1)) : schema;
    }

    private Map<String, JsonNode> properties(JsonNode reference) {
        JsonNode schema = resolve(reference);
        var all = new HashMap<String, JsonNode>();
        schema.path("allOf").forEach(part -> all.putAll(properties(part)));
        schema.path("properties").forEachEntry(all::put);
        return all;
    }

    private JsonNode schema(String name) {
        return api.at("/components/schemas/" + name);
    }

    private JsonNode get(String path) {
        return json(frontend.send(frontend.request(path)).body());
    }
}
