package dev.baton.frontend.engines.outside;

import dev.baton.protocol.Role;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** The replies of TensorRT-LLM 1.3 as its source has them. None was recorded from a running worker. */
final class FakeTrtLlm extends FakeWorker {
    static final String TRANSFER_KEY = "transfer-key";

    /** Python's HMAC under that key of {@code {"ctx_info_endpoint":"tcp://10.0.0.1:5555","encoded_opaque_state":null}}. */
    private static final String SIGNATURE = "sha256=e5b03a4a247ecfa197b99594ac6fb10c7f40d0780fe2d09fa6507e175ce2d824";

    private static final Set<String> FIELDS =
            Set.of(("model prompt max_tokens min_tokens seed detokenize include_stop_str_in_output "
                            + "prompt_ignore_length temperature top_k top_p min_p presence_penalty frequency_penalty repetition_penalty "
                            + "ignore_eos stop_token_ids logit_bias logprobs response_format stream stream_options disaggregated_params")
                    .split(" "));
    private static final Map<Long, int[]> HELD = new ConcurrentHashMap<>();
    private static final String DONE = event("[DONE]");

    FakeTrtLlm(Role role) {
        super(role);
    }

    @Override
    Reply get(String path) {
        return switch (path) {
            case "/health" -> Reply.of(200, "");
            case "/v1/models" ->
                Reply.of(200, "{\"data\": [{\"id\": \"%s\", \"owned_by\": \"tensorrt_llm\"}]}".formatted(MODEL));
            case "/prometheus/metrics" -> role == Role.PREFILL ? null : Reply.of(200, """
                    trtllm_num_requests_running{model_name="m"} %d.0
                    trtllm_kv_cache_utilization{model_name="m"} 0.25
                    trtllm_kv_cache_max_blocks{model_name="m"} 2000.0
                    trtllm_kv_cache_tokens_per_block{model_name="m"} 32.0
                    """.formatted(othersRequests));
            default -> null;
        };
    }

    @Override
    Reply tokenize(String path, JsonNode body) {
        return path.equals("/_internal/tokenize") && !body.has("add_special_tokens")
                ? Reply.of(
                        200,
                        "{\"tokens\": "
                                + tokens("<|im_start|>" + body.path("prompt").asString()) + "}")
                : Reply.of(400, "{\"error\": \"extra_forbidden\"}");
    }

    @Override
    Reply generate(JsonNode body, HttpHeaders headers) {
        JsonNode ticket = body.path("disaggregated_params");
        long id = ticket.path("disagg_request_id").asLong(Long.MAX_VALUE);
        int[] prompt = prompt(body);
        if (!FIELDS.containsAll(body.propertyNames()) || id < 1L << 40) {
            return Reply.of(400, "{\"error\": \"extra_forbidden\"}");
        }
        if (!body.path("stream").asBoolean(false)) {
            return Reply.ok(Mono.fromSupplier(() -> context(prompt, id)));
        }
        if (ticket.isMissingNode()) {
            return new Reply(200, decode(body, prompt, ""));
        }
        if (!ticket.path("request_type").asString().equals("generation_only")
                || !SIGNATURE.equals(headers.get("x-trtllm-disagg-auth"))) {
            return Reply.of(400, error(400, "Invalid internal disaggregated request authentication"));
        }
        String timings = headers.contains("X-TRTLLM-return-metrics") && !givesNoAccount
                ? "event: trtllm.perf_metrics\n"
                        + event("{\"Server-Timing\": \"server_ttft;dur=153.7, server_kv_transfer;dur=71.1\"}")
                : "";
        int[] kv = HELD.remove(ticket.path("ctx_request_id").longValue());
        return new Reply(200, kv == null || takesNoKv ? Flux.just(errorEvent()) : decode(body, kv, timings));
    }

    private String context(int[] prompt, long id) {
        int[] first = output(prompt, 1);
        if (!losesKv && first[0] != END) {
            HELD.put(id, prompt);
        }
        return """
                {"choices": [{"text": "", "token_ids": [%d], "finish_reason": %s, "disaggregated_params": {
                  "request_type": "context_only", "first_gen_tokens": [%1$d], "ctx_request_id": %d, "disagg_request_id": %3$d,
                  "encoded_opaque_state": null, "ctx_info_endpoint": "tcp://10.0.0.1:5555"}}],
                 "usage": {"prompt_tokens_details": {"cached_tokens": 3}}}""".formatted(first[0], finish(first, 0), id);
    }

    private Flux<String> decode(JsonNode body, int[] kv, String timings) {
        int[] output = output(kv, Math.min(body.path("max_tokens").asInt(), CONTEXT - kv.length));
        String usage =
                "{\"choices\": [], \"usage\": {\"completion_tokens\": %d, \"prompt_tokens_details\": {\"cached_tokens\": 5}}}";
        return stream(
                output,
                index -> """
                {"choices": [{"text": "", "token_ids": %s, "logprobs": %s, "finish_reason": %s}], "usage": null}""".formatted(
                                body.path("detokenize").asBoolean(true) ? null : "[" + output[index] + "]",
                                body.path("logprobs").asInt(0) > 0 ? "{\"token_logprobs\": [-1.5]}" : null,
                                finish(output, index)),
                event(usage.formatted(output.length)) + DONE + timings);
    }

    @Override
    String error(int status, String message) {
        return "{\"object\": \"error\", \"message\": \"%s\", \"param\": null, \"code\": %d}".formatted(message, status);
    }

    @Override
    String errorEvent() {
        return event("{\"error\": {\"message\": \"failed\", \"type\": \"server_error\", \"code\": null}}")
                + DONE
                + DONE;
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
        return body.at("/response_format/ebnf").asString();
    }
}
