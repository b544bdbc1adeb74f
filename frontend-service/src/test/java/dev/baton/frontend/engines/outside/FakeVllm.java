package dev.baton.frontend.engines.outside;

import dev.baton.protocol.Role;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The replies of vLLM 0.32.0, as recorded, less the fields that Baton does not read. */
final class FakeVllm extends FakeWorker {
    private static final String DONE = event("[DONE]");

    /** The KV that waits on any prefill worker. A ticket that is not here has been used, or has expired. */
    static final Map<String, int[]> HELD = new ConcurrentHashMap<>();

    private static final Set<String> LOST = ConcurrentHashMap.newKeySet();

    /** {@code kv_load_failure_policy} is {@code recompute}. */
    volatile boolean recomputes;

    volatile boolean hasConnector = true;

    FakeVllm(Role role) {
        super(role);
    }

    @Override
    Reply get(String path) {
        return switch (path) {
            case "/health" -> Reply.of(200, "");
            case "/v1/models" ->
                Reply.of(
                        200,
                        "{\"data\": [{\"id\": \"%s\", \"owned_by\": \"vllm\", \"max_model_len\": %d}]}"
                                .formatted(MODEL, CONTEXT));
            case "/metrics" -> Reply.of(200, """
                    # TYPE vllm:num_requests_running gauge
                    vllm:num_requests_running{engine="0",model_name="m"} %d.0
                    vllm:num_requests_waiting{engine="0",model_name="m"} 0.0
                    vllm:num_requests_waiting_by_reason{engine="0",model_name="m",reason="capacity"} 7.0
                    vllm:kv_cache_usage_perc{engine="0",model_name="m"} 0.25
                    vllm:request_prefill_time_seconds_sum{engine="0",model_name="m"} 2.0
                    vllm:request_prefill_kv_computed_tokens_sum{engine="0",model_name="m"} 2e+03
                    vllm:cache_config_info{block_size="128",engine="0",kv_cache_size_tokens="64000"} 1.0
                    """.formatted(othersRequests));
            default -> null;
        };
    }

    @Override
    Reply tokenize(String path, JsonNode body) {
        String bos = body.path("add_special_tokens").asBoolean(true) ? "<|im_start|>" : "";
        return Reply.of(200, "{\"tokens\": " + tokens(bos + body.path("prompt").asString()) + "}");
    }

    @Override
    Reply generate(JsonNode body, HttpHeaders headers) {
        int[] prompt = prompt(body);
        int maxTokens = body.path("max_tokens").asInt(16);
        if (!body.path("model").asString().equals(MODEL)) {
            return Reply.of(404, error(404, "The model does not exist."));
        }
        if (prompt.length + maxTokens > CONTEXT) {
            return Reply.of(400, error(400, "This model's maximum context length is 2000 tokens."));
        }
        JsonNode ticket = body.path("kv_transfer_params");
        if (!body.path("stream").asBoolean(false)) {
            return Reply.ok(Mono.fromSupplier(() -> prefill(prompt, ticket.has("do_remote_decode") && hasConnector)));
        }
        return new Reply(200, Flux.defer(() -> decode(body, ticket, maxTokens)));
    }

    private String prefill(int[] prompt, boolean keeps) {
        String id = UUID.randomUUID().toString();
        HELD.put(id, prompt);
        if (losesKv) {
            LOST.add(id);
        }
        return """
                {"choices": [{"text": "?", "finish_reason": "length"}], "usage": {"prompt_tokens_details": {"cached_tokens": 3}},
                 "kv_transfer_params": %s}""".formatted(!keeps ? null : """
                 {"do_remote_prefill": true, "do_remote_decode": false, "remote_block_ids": [[1, 2]], "remote_engine_id": "e",
                  "remote_request_id": "%s", "remote_host": "127.0.0.1", "remote_port": 5601, "tp_size": 1,
                  "remote_num_tokens": %d, "transfer_mode": "pull", "remote_prefill_cached_tokens": 3}""".formatted(id, prompt.length));
    }

    private Flux<String> decode(JsonNode body, JsonNode ticket, int maxTokens) {
        int[] prompt = prompt(body);
        String id = ticket.path("remote_request_id").asString("");
        if ((LOST.contains(id) && !recomputes) || (takesNoKv && !id.isEmpty())) {
            return Flux.just(errorEvent());
        }
        boolean pulls = !id.isEmpty() && !LOST.contains(id);
        int[] kv = pulls ? Objects.requireNonNullElse(HELD.remove(id), new int[prompt.length]) : prompt;
        int[] output = output(kv, maxTokens);
        int cached = ticket.path("remote_prefill_cached_tokens").asInt(pulls ? prompt.length : 5);
        String usage = "{\"choices\": [], \"usage\": {\"completion_tokens\": %d%s}}"
                .formatted(
                        output.length,
                        givesNoAccount ? "" : ", \"prompt_tokens_details\": {\"cached_tokens\": " + cached + "}");
        return stream(
                output,
                index -> {
                    IntStream echoed = index == 0 && body.path("echo").asBoolean(false)
                            ? Arrays.stream(prompt)
                            : IntStream.empty();
                    int[] scored = IntStream.concat(echoed, IntStream.of(output[index]))
                            .toArray();
                    return """
                    {"choices": [{"index": 0, "text": "lags", "logprobs": %s, "finish_reason": %s, "prompt_token_ids": %s, "token_ids": [%d]}]}""".formatted(
                                    body.hasNonNull("logprobs") ? logprobs(scored) : null,
                                    finish(output, index),
                                    index == 0 ? Arrays.toString(prompt) : null,
                                    output[index]);
                },
                event(usage) + DONE);
    }

    /** The chosen token comes first, however unlikely. */
    private static String logprobs(int[] ids) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        for (int id : ids) {
            json.withArray("/tokens").add("token_id:" + id);
            if (ids.length > 1 && !json.has("token_logprobs")) {
                json.putArray("token_logprobs").addNull();
                json.putArray("top_logprobs").addNull();
            } else {
                json.withArray("/token_logprobs").add(-1.5);
                json.withArray("/top_logprobs")
                        .addObject()
                        .put("token_id:" + id, -1.5)
                        .put("token_id:33", -0.5);
            }
        }
        return json.toString();
    }

    @Override
    String error(int status, String message) {
        return "{\"error\": {\"message\": \"%s\", \"type\": \"Error\", \"param\": null, \"code\": %d}}"
                .formatted(message, status);
    }

    @Override
    String errorEvent() {
        return event(error(500, "Internal server error")) + DONE;
    }

    @Override
    int[] prompt(JsonNode body) {
        return Chunk.ids(body.path("prompt"));
    }

    @Override
    JsonNode sampling(JsonNode body) {
        return body;
    }

    @Override
    String grammar(JsonNode body) {
        return body.at("/structured_outputs/grammar").asString();
    }
}
