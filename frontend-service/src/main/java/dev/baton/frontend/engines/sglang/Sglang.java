package dev.baton.frontend.engines.sglang;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.outside.Adapter;
import dev.baton.frontend.engines.outside.Call;
import dev.baton.frontend.engines.outside.Chunk;
import dev.baton.frontend.engines.outside.EngineErrors;
import dev.baton.frontend.engines.outside.Gauges;
import dev.baton.frontend.engines.outside.Identity;
import dev.baton.frontend.engines.outside.Job;
import dev.baton.frontend.engines.outside.Peer;
import dev.baton.frontend.engines.outside.Receipt;
import dev.baton.frontend.engines.outside.WorkerServer;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.protocol.Role;
import dev.baton.protocol.Sampling;
import dev.baton.protocol.WorkerError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * SGLang. Both legs get the same request at once, and meet in a room of the prefill worker's bootstrap server. The decode
 * leg's stream starts with the prefill worker's token. A decode worker cannot read a prompt itself.
 */
@Component
final class Sglang implements Adapter {
    private static final String GENERATE = "/generate";
    private static final String MODE = "disaggregation_mode";
    private static final String BOOTSTRAP_PORT = "disaggregation_bootstrap_port";
    private static final String DEVICE = "device";
    private static final double MOST_REPETITION_PENALTY = 2;

    /** JSON has no minus infinity, so SGLang writes null for it. This is what OpenAI's API gives then. */
    private static final double LEAST_LOGPROB = -9999;

    @Override
    public String name() {
        return "sglang";
    }

    @Override
    public Mono<Identity> identify(WorkerServer server, Role role) {
        return server.get("/v1/models")
                .map(models -> Identity.listedModel(models, "sglang").path("id").asString())
                .delayUntil(model -> server.getText("/ready"))
                .zipWhen(
                        model -> server.get("/server_info"), (model, info) -> identity(model, (ObjectNode) info, role));
    }

    private static Identity identity(String model, ObjectNode info, Role role) {
        String mode = info.path(MODE).asString("");
        boolean split = mode.equals("prefill") || mode.equals("decode");
        if (split ? !mode.equals(role.label()) : role == Role.PREFILL) {
            throw WorkerFault.broken("it is listed under %s, and its --disaggregation-mode is %s"
                    .formatted(role.label(), split ? mode : "not set"));
        }
        String backend = split ? info.path("disaggregation_transfer_backend").asString("") : Identity.UNSPLIT;
        if (backend.equals("fake")) {
            throw WorkerFault.broken("its transfer backend is fake, which moves no KV");
        }
        return new Identity(
                model,
                info.path("max_req_input_len").asInt(0),
                backend,
                mode.equals("decode"),
                !info.path("disable_radix_cache").asBoolean(false),
                info.retain(BOOTSTRAP_PORT, DEVICE));
    }

    /** {@code /health} would generate, and take a second. */
    @Override
    public Mono<Gauges> gauges(WorkerServer server) {
        return server.getText("/ready")
                .map(body -> false)
                .onErrorReturn(error -> WorkerFault.of(error).code() == WorkerError.Code.OVERLOADED, true)
                .zipWhen(draining -> server.get("/v1/loads"), (draining, reply) -> {
                    JsonNode ranks = reply.path("loads");
                    double prefilled = sum(ranks, "/total_prefill_uncached_tokens");
                    double seconds = sum(ranks, "/total_prefill_busy_us") / 1e6;
                    return new Gauges(
                            draining,
                            (int) sum(ranks, "/num_running_reqs"),
                            (int) sum(ranks, "/num_waiting_reqs"),
                            (int) sum(ranks, "/num_used_tokens"),
                            (int) sum(ranks, "/max_total_num_tokens"),
                            seconds > 0 ? prefilled / seconds : 0,
                            prefilled + sum(ranks, "/decode_moments/0"));
                });
    }

    @Override
    public Mono<?> trial(WorkerServer server, Identity identity) {
        return server.getText("/health_generate");
    }

    @Override
    public Optional<Lack> lack(GenerationRequest request, Identity identity) {
        Sampling sampling = request.sampling();
        // A finished grammar allows only the end token, so none would be left to sample.
        if (sampling.minTokens() > 0 && sampling.grammar() != null) {
            return Optional.of(Lack.underGrammar("min_tokens"));
        }
        if (request.scoresPrompts()) {
            return Optional.of(new Lack("echo", "cannot be combined with logprobs on SGLang"));
        }
        if (sampling.repetitionPenalty() > MOST_REPETITION_PENALTY) {
            return Optional.of(new Lack("repetition_penalty", "must be at most 2 on SGLang"));
        }
        // Its seeded sampler is a GPU kernel, for want of which the worker crashes.
        boolean onCpu = identity.details().path(DEVICE).asString("").equals("cpu");
        return onCpu && request.seeded() && sampling.temperature() > 0
                ? Optional.of(new Lack("seed", "is not supported by SGLang on a CPU, unless the temperature is 0"))
                : Optional.empty();
    }

    @Override
    public boolean penalisesPrompt() {
        return false;
    }

    @Override
    public boolean startsBothLegs() {
        return true;
    }

    @Override
    public Call prefill(Job job) {
        return new Call(GENERATE, body(job));
    }

    @Override
    public Receipt ticket(Job job, JsonNode reply) {
        JsonNode meta = reply.required("meta_info");
        checkAbort(meta.path("finish_reason"));
        return new Receipt(MissingNode.getInstance(), meta.path("cached_tokens").asInt(0), null);
    }

    @Override
    public Call decode(Job job, @Nullable Receipt ticket) {
        return new Call(GENERATE, body(job).put("stream", true));
    }

    /** An event has the new tokens or, without {@code --incremental-streaming-output}, all so far. Its count tells which. */
    @Override
    public Chunk chunk(Job job, @Nullable Receipt ticket, JsonNode event, int received) {
        EngineErrors.check(event);
        JsonNode meta = event.required("meta_info");
        checkAbort(meta.path("finish_reason"));
        int generated = meta.required("completion_tokens").intValue();
        JsonNode ids = event.required("output_ids");
        var tokens = new ArrayList<Chunk.Token>();
        for (int back = Math.min(ids.size(), generated - received); back > 0; back--) {
            tokens.add(
                    job.sampling().topLogprobs() == null
                            ? new Chunk.Token(fromEnd(ids, back).intValue())
                            : scored(
                                    fromEnd(meta.required("output_token_logprobs"), back),
                                    fromEnd(meta.path("output_top_logprobs"), back)
                                            .valueStream()
                                            .map(other -> scored(other, List.of()))
                                            .toList()));
        }
        // A worker in decode mode has no KV but what it was sent, and counts the prompt that it got.
        int moved = job.sender() == null ? 0 : meta.required("prompt_tokens").intValue();
        return new Chunk(
                List.of(),
                tokens,
                Chunk.finishReason(meta.path("finish_reason").path("type")),
                generated,
                new Chunk.Account(moved, meta.path("cached_tokens").asInt(0)));
    }

    private static ObjectNode body(Job job) {
        ObjectNode sampling = job.samplingFields()
                .put("top_k", job.sampling().topK() == 0 ? -1 : job.sampling().topK())
                .put("max_new_tokens", job.maxTokens())
                .put("min_new_tokens", job.minTokens())
                .put("sampling_seed", job.seed())
                .put("ebnf", job.grammar());
        ObjectNode body = JsonNodeFactory.instance
                .objectNode()
                .putPOJO("input_ids", job.prompt())
                .put("cache_salt", job.cacheSalt())
                .set("sampling_params", sampling);
        Integer top = job.sampling().topLogprobs();
        if (top != null) {
            body.put("return_logprob", true).put("top_logprobs_num", top);
        }
        Peer sender = job.sender();
        if (sender != null) {
            body.put("bootstrap_host", sender.server().url().getHost().replaceAll("[\\[\\]]", ""))
                    .put(
                            "bootstrap_port",
                            sender.identity().details().path(BOOTSTRAP_PORT).asInt(0))
                    .put("bootstrap_room", job.id());
        }
        return body;
    }

    /** An abort with no status is the worker's own, as when it shuts down. */
    private static void checkAbort(JsonNode reason) {
        if (reason.path("type").asString("").equals("abort")) {
            throw reason.path("status_code").isInt()
                    ? EngineErrors.of(reason.path("status_code").intValue(), reason)
                    : EngineErrors.fault(WorkerError.Code.DRAINING, "it aborted the request");
        }
    }

    /** From {@code [logprob, id, text]}. */
    private static Chunk.Token scored(JsonNode entry, List<Chunk.Token> top) {
        JsonNode logprob = entry.path(0);
        return new Chunk.Token(
                entry.required(1).intValue(),
                (float) (logprob.isNumber() ? logprob.doubleValue() : LEAST_LOGPROB),
                top);
    }

    private static JsonNode fromEnd(JsonNode array, int back) {
        return array.path(array.size() - back);
    }

    private static double sum(JsonNode ranks, String pointer) {
        return ranks.valueStream()
                .mapToDouble(rank -> rank.at(pointer).asDouble(0))
                .sum();
    }
}
