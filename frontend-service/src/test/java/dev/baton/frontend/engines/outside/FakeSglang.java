package dev.baton.frontend.engines.outside;

import dev.baton.protocol.Role;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** The replies of SGLang 1.0.1, as recorded, less the fields that Baton does not read. */
final class FakeSglang extends FakeWorker {
    /** By bootstrap host, port and room. An empty array is KV that was lost. */
    private static final Map<String, int[]> SENT = new ConcurrentHashMap<>();

    private static final Set<String> AWAITED = ConcurrentHashMap.newKeySet();

    /** Null for a worker that is not split. */
    volatile String mode;

    volatile boolean incremental = true;

    FakeSglang(Role role) {
        super(role);
        mode = role.label();
    }

    @Override
    Reply get(String path) {
        return switch (path) {
            case "/ready" -> Reply.of(200, "");
            case "/health_generate" -> Reply.ok(once(() -> !hung).thenReturn(""));
            case "/v1/models" ->
                Reply.of(200, "{\"data\": [{\"id\": \"%s\", \"owned_by\": \"sglang\"}]}".formatted(MODEL));
            case "/server_info" -> Reply.of(200, """
                    {"disaggregation_mode": "%s", "disaggregation_transfer_backend": "mooncake", "device": "cpu",
                     "disaggregation_bootstrap_port": %d, "disable_radix_cache": %b, "max_req_input_len": %d}""".formatted(mode, port() + 1, "decode".equals(mode), CONTEXT));
            case "/v1/loads" -> Reply.of(200, """
                    {"loads": [{"num_running_reqs": %d, "num_waiting_reqs": 0, "num_used_tokens": 16000,
                     "max_total_num_tokens": 64000, "decode_moments": null}]}""".formatted(othersRequests));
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
        if (prompt.length + sampling(body).path("max_new_tokens").asInt(128) > CONTEXT) {
            return Reply.of(400, error(400, "Requested token count exceeds the model's maximum context length."));
        }
        if (sampling(body).path("top_k").asInt(-1) == 0 || (mode != null && !body.has("bootstrap_room"))) {
            return Reply.of(400, error(400, "bad top_k, or no bootstrap room"));
        }
        if (mode == null) {
            return new Reply(200, decode(body, prompt));
        }
        int port =
                role == Role.PREFILL ? port() + 1 : body.path("bootstrap_port").asInt();
        String room = body.path("bootstrap_host").asString() + ":" + port + "/"
                + body.path("bootstrap_room").longValue();
        if (role == Role.PREFILL) {
            return Reply.ok(once(() -> AWAITED.remove(room) || SENT.containsKey(room))
                    .then(Mono.fromSupplier(() -> {
                        SENT.put(room, losesKv ? new int[0] : prompt);
                        return "{\"output_ids\": [63], \"meta_info\": {\"finish_reason\": {\"type\": \"length\"}, \"cached_tokens\": 3}}";
                    })));
        }
        return new Reply(
                200,
                Mono.fromRunnable(() -> AWAITED.add(room))
                        .then(once(() -> SENT.containsKey(room)))
                        .thenMany(Flux.defer(() -> {
                            int[] kv = SENT.remove(room);
                            return kv.length == 0 || takesNoKv ? Flux.just(errorEvent()) : decode(body, kv);
                        })));
    }

    private Flux<String> decode(JsonNode body, int[] kv) {
        int[] output = output(kv, sampling(body).path("max_new_tokens").asInt(128));
        return stream(
                output,
                index -> {
                    int[] ids = Arrays.copyOfRange(output, incremental ? index : 0, index + 1);
                    String finish = finish(output, index);
                    String logprobs = !body.path("return_logprob").asBoolean(false)
                            ? ""
                            : """
                    , "output_token_logprobs": %s, "output_top_logprobs": %s""".formatted(
                                            Arrays.stream(ids)
                                                    .mapToObj(id -> "[-1.5, " + id + ", null]")
                                                    .toList(),
                                            Collections.nCopies(ids.length, "[[-0.5, 33, null]]"));
                    return """
                    {"text": "lags", "output_ids": %s, "meta_info": {"finish_reason": %s, "prompt_tokens": %d,
                     "completion_tokens": %d, "cached_tokens": 3%s}}""".formatted(
                                    Arrays.toString(ids),
                                    finish.equals("null") ? null : "{\"type\": " + finish + "}",
                                    kv.length,
                                    index + 1,
                                    logprobs);
                },
                event("[DONE]"));
    }

    @Override
    String error(int status, String message) {
        return "{\"error\": {\"message\": \"" + message + "\"}}";
    }

    @Override
    String errorEvent() {
        return event("""
                {"text": "", "output_ids": [], "meta_info": {"completion_tokens": 0,
                 "finish_reason": {"type": "abort", "message": "Decode transfer failed", "status_code": 500}}}""") + event("[DONE]");
    }

    @Override
    int[] prompt(JsonNode body) {
        return Chunk.ids(body.path("input_ids"));
    }

    @Override
    JsonNode sampling(JsonNode body) {
        return body.path("sampling_params");
    }

    @Override
    String grammar(JsonNode body) {
        return sampling(body).path("ebnf").asString();
    }
}
