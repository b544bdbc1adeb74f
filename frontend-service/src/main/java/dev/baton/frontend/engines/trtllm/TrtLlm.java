package dev.baton.frontend.engines.trtllm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.outside.Adapter;
import dev.baton.frontend.engines.outside.Call;
import dev.baton.frontend.engines.outside.Chunk;
import dev.baton.frontend.engines.outside.EngineErrors;
import dev.baton.frontend.engines.outside.Gauges;
import dev.baton.frontend.engines.outside.Identity;
import dev.baton.frontend.engines.outside.Job;
import dev.baton.frontend.engines.outside.Metrics;
import dev.baton.frontend.engines.outside.Peer;
import dev.baton.frontend.engines.outside.Receipt;
import dev.baton.frontend.engines.outside.WorkerServer;
import dev.baton.frontend.routing.FinishReason;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerError;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * TensorRT-LLM's {@code trtllm-serve}. The prefill ("context") leg gets the whole request, samples its first token, and
 * returns a ticket. The decode ("generation") leg's stream starts with that token. A field that a worker does not know is
 * an error, even as a null.
 */
@Component
final class TrtLlm implements Adapter {
    private static final String COMPLETIONS = "/v1/completions";
    private static final String TOKENIZE = "/_internal/tokenize";
    private static final String TICKET = "disaggregated_params";
    private static final String HMAC = "HmacSHA256";

    @Override
    public String name() {
        return "trtllm";
    }

    /** Its tokenizer cannot be told to add nothing, so the details are what it makes of an empty text. */
    @Override
    public Mono<Identity> identify(WorkerServer server, Role role) {
        return server.get("/v1/models")
                .map(models ->
                        Identity.listedModel(models, "tensorrt_llm").path("id").asString())
                .zipWhen(
                        model -> tokens(server, ""),
                        (model, frame) -> new Identity(model, 0, "trtllm", false, true, frame));
    }

    /** The metrics are opt-in. */
    @Override
    public Mono<Gauges> gauges(WorkerServer server) {
        return server.getText("/health")
                .then(server.getText("/prometheus/metrics")
                        .onErrorReturn(error -> WorkerFault.of(error).kind() == WorkerFault.Kind.REFUSED, ""))
                .map(Metrics::new)
                .map(metrics -> {
                    double use = metrics.mean("trtllm_kv_cache_utilization");
                    double capacity = metrics.sum("trtllm_kv_cache_max_blocks")
                            * metrics.mean("trtllm_kv_cache_tokens_per_block");
                    return new Gauges(
                            false,
                            (int) metrics.sum("trtllm_num_requests_running"),
                            (int) metrics.sum("trtllm_num_requests_waiting"),
                            (int) (use * capacity),
                            (int) capacity,
                            0,
                            use);
                });
    }

    @Override
    public Mono<int[]> tokenize(WorkerServer server, Identity identity, String text) {
        int[] frame = Chunk.ids(identity.details());
        return tokens(server, text).map(Chunk::ids).map(ids -> {
            int mismatch = Arrays.mismatch(frame, ids);
            int opening = mismatch < 0 ? frame.length : mismatch;
            return Arrays.copyOfRange(ids, opening, Math.max(opening, ids.length - (frame.length - opening)));
        });
    }

    @Override
    public Optional<Lack> lack(GenerationRequest request, Identity identity) {
        Integer top = request.sampling().topLogprobs();
        // A finished grammar allows only the end token, so none would be left to sample.
        if (request.sampling().minTokens() > 0 && request.sampling().grammar() != null) {
            return Optional.of(Lack.underGrammar("min_tokens"));
        }
        if (request.scoresPrompts()) {
            return Optional.of(new Lack("echo", "cannot be combined with logprobs on TensorRT-LLM"));
        }
        if (top != null && top > 0) {
            return Optional.of(
                    new Lack(
                            "top_logprobs",
                            "must be 0 on TensorRT-LLM, as must a text completion's logprobs: it gives no ids for other tokens"));
        }
        return request.cacheSalt() == null
                ? Optional.empty()
                : Optional.of(new Lack("cache_salt", "is not supported on TensorRT-LLM"));
    }

    @Override
    public boolean penalisesPrompt() {
        return true;
    }

    @Override
    public boolean startsBothLegs() {
        return false;
    }

    @Override
    public Call prefill(Job job) {
        ObjectNode body = body(job, job.prefiller()).put("stream", false);
        body.putObject(TICKET).put("request_type", "context_only").put("disagg_request_id", job.id());
        return new Call(COMPLETIONS, body);
    }

    @Override
    public Receipt ticket(Job job, JsonNode reply) {
        JsonNode choice = reply.required("choices").required(0);
        int cached = cachedTokens(reply);
        String reason = choice.path("finish_reason").asString("");
        if (reason.equals("stop")) {
            return new Receipt(
                    MissingNode.getInstance(),
                    cached,
                    new Chunk(List.of(), tokens(choice), FinishReason.STOP, null, new Chunk.Account(0, cached)));
        }
        if (!(reason.equals("length") || reason.equals("not_finished"))
                || !choice.path(TICKET).hasNonNull("ctx_request_id")) {
            throw EngineErrors.fault(WorkerError.Code.TRANSFER_FAILED, "it gave no ticket");
        }
        return new Receipt(((ObjectNode) choice.path(TICKET)).put("request_type", "generation_only"), cached, null);
    }

    @Override
    public Call decode(Job job, @Nullable Receipt ticket) {
        ObjectNode body = body(job, job.decoder()).put("stream", true);
        body.putObject("stream_options").put("include_usage", true);
        if (ticket == null) {
            return new Call(COMPLETIONS, body);
        }
        var headers = new HashMap<>(Map.of("X-TRTLLM-return-metrics", "1"));
        String key = job.decoder().settings().transferKey();
        if (!key.isEmpty()) {
            headers.put("x-trtllm-disagg-auth", "sha256=" + signature(key, ticket.claim()));
        }
        return new Call(COMPLETIONS, body.set(TICKET, ticket.claim()), headers);
    }

    @Override
    public Chunk chunk(Job job, @Nullable Receipt ticket, JsonNode event, int received) {
        EngineErrors.check(event);
        JsonNode choice = event.path("choices").path(0);
        if (!choice.isMissingNode()) {
            return new Chunk(List.of(), tokens(choice), Chunk.finishReason(choice.path("finish_reason")), null, null);
        }
        if (event.hasNonNull("usage")) {
            int generated = event.path("usage").required("completion_tokens").intValue();
            return new Chunk(
                    List.of(),
                    List.of(),
                    null,
                    generated,
                    ticket == null ? new Chunk.Account(0, cachedTokens(event)) : null);
        }
        // After [DONE] come the request's timings, among them that of its transfer.
        boolean timed = event.path("Server-Timing").asString("").contains("server_kv_transfer");
        return new Chunk(
                List.of(),
                List.of(),
                null,
                null,
                ticket != null && timed ? new Chunk.Account(job.prompt().length, ticket.cachedTokens()) : null);
    }

    /** It gives status 400 for its own failures too. */
    @Override
    public WorkerFault fault(int status, JsonNode body) {
        String message = body.path("message").asString("");
        if (message.contains("disaggregated request authentication")) {
            return EngineErrors.fault(
                    WorkerError.Code.INTERNAL, "it refuses the ticket's signature: set the model's transfer-key");
        }
        return EngineErrors.of(message.startsWith("Generation failed") ? 500 : status, body);
    }

    private static ObjectNode body(Job job, Peer worker) {
        ObjectNode body = worker.identity()
                .body()
                .putPOJO("prompt", job.prompt())
                .put("max_tokens", job.maxTokens())
                .put("min_tokens", job.minTokens())
                .put("seed", job.seed())
                .put("detokenize", false)
                // Or the end token would be cut from the ids.
                .put("include_stop_str_in_output", true)
                // Presence and frequency penalties are for the output alone.
                .put("prompt_ignore_length", job.prompt().length)
                .setAll(job.samplingFields());
        if (job.sampling().topLogprobs() != null) {
            body.put("logprobs", 1);
        }
        String grammar = job.grammar();
        if (grammar != null) {
            body.putObject("response_format").put("type", "ebnf").put("ebnf", grammar);
        }
        return body;
    }

    private static Mono<JsonNode> tokens(WorkerServer server, String text) {
        return server.post(
                        new Call(TOKENIZE, JsonNodeFactory.instance.objectNode().put("prompt", text)))
                .map(reply -> reply.required("tokens"));
    }

    private static List<Chunk.Token> tokens(JsonNode choice) {
        int[] ids = Chunk.ids(choice.path("token_ids"));
        JsonNode logprobs = choice.path("logprobs").path("token_logprobs");
        return IntStream.range(0, ids.length)
                .mapToObj(i -> new Chunk.Token(
                        ids[i],
                        logprobs.path(i).isNumber() ? (float) logprobs.path(i).doubleValue() : null,
                        List.of()))
                .toList();
    }

    private static int cachedTokens(JsonNode reply) {
        return reply.path("usage")
                .path("prompt_tokens_details")
                .path("cached_tokens")
                .asInt(0);
    }

    /** Over compact JSON of the two fields that tell the worker where to connect. Of several endpoints the first counts. */
    private static String signature(String key, JsonNode claim) {
        JsonNode endpoint = claim.path("ctx_info_endpoint");
        ObjectNode signed = JsonNodeFactory.instance
                .objectNode()
                .put("ctx_info_endpoint", (endpoint.isArray() ? endpoint.path(0) : endpoint).stringValue(null))
                .put("encoded_opaque_state", claim.path("encoded_opaque_state").stringValue(null));
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), HMAC));
            return HexFormat.of().formatHex(mac.doFinal(signed.toString().getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has " + HMAC, e);
        }
    }
}
