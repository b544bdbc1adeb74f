package dev.baton.frontend.engines.vllm;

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
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * vLLM with its NixlConnector. The prefill leg generates one token, which is discarded, and returns a ticket. The decode
 * worker then pulls the KV. Without a ticket it reads the prompt itself.
 */
@Component
final class Vllm implements Adapter {
    private static final String COMPLETIONS = "/v1/completions";
    private static final String TICKET = "kv_transfer_params";
    private static final String TOKEN_ID = "token_id:";

    @Override
    public String name() {
        return "vllm";
    }

    @Override
    public Mono<Identity> identify(WorkerServer server, Role role) {
        return server.get("/v1/models").map(models -> {
            JsonNode model = Identity.listedModel(models, "vllm");
            return new Identity(
                    model.path("id").asString(),
                    model.path("max_model_len").asInt(0),
                    "nixl",
                    false,
                    true,
                    MissingNode.getInstance());
        });
    }

    @Override
    public Mono<Gauges> gauges(WorkerServer server) {
        return server.getText("/health")
                .then(server.getText("/metrics"))
                .map(Metrics::new)
                .map(metrics -> {
                    double use = metrics.mean("vllm:kv_cache_usage_perc");
                    int capacity = (int) Math.min(
                            Integer.MAX_VALUE, metrics.labelSum("vllm:cache_config_info", "kv_cache_size_tokens"));
                    double seconds = metrics.sum("vllm:request_prefill_time_seconds_sum");
                    return new Gauges(
                            false,
                            (int) metrics.sum("vllm:num_requests_running"),
                            (int) metrics.sum("vllm:num_requests_waiting"),
                            (int) (use * capacity),
                            capacity,
                            seconds > 0 ? metrics.sum("vllm:request_prefill_kv_computed_tokens_sum") / seconds : 0,
                            // During a long prompt, only the KV in use changes.
                            metrics.sum("vllm:generation_tokens_total") + use);
                });
    }

    @Override
    public Optional<Lack> lack(GenerationRequest request, Identity identity) {
        return Optional.empty();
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
        ObjectNode body = body(job, job.prefiller()).put("max_tokens", 1).put("temperature", 0);
        body.putObject(TICKET).put("do_remote_decode", true);
        return new Call(COMPLETIONS, body);
    }

    @Override
    public Receipt ticket(Job job, JsonNode reply) {
        // Anything less than a whole ticket crashes a decode worker.
        JsonNode claim = reply.path(TICKET);
        if (!Stream.of("remote_block_ids", "remote_engine_id", "remote_request_id", "remote_host", "remote_port")
                .allMatch(claim::hasNonNull)) {
            throw EngineErrors.fault(
                    WorkerError.Code.TRANSFER_FAILED, "it gave no ticket, so it does not run the NixlConnector");
        }
        // With this field, the decode worker would report the prefill worker's cached tokens in place of its own
        // account.
        JsonNode cached = ((ObjectNode) claim).remove("remote_prefill_cached_tokens");
        return new Receipt(
                claim, cached != null ? cached.asInt(0) : cachedTokens(reply).asInt(0), null);
    }

    @Override
    public Call decode(Job job, @Nullable Receipt ticket) {
        ObjectNode body = body(job, job.decoder())
                .put("max_tokens", job.maxTokens())
                .put("min_tokens", job.minTokens())
                .put("seed", job.seed())
                .put("stream", true)
                .put("return_token_ids", true)
                .put("logprobs", job.sampling().topLogprobs())
                .put("return_tokens_as_token_ids", true)
                .put("echo", job.assignment().demand().scores())
                .setAll(job.samplingFields());
        body.putObject("stream_options").put("include_usage", true);
        String grammar = job.grammar();
        if (grammar != null) {
            body.putObject("structured_outputs").put("grammar", grammar);
        }
        return new Call(COMPLETIONS, ticket == null ? body : body.set(TICKET, ticket.claim()));
    }

    @Override
    public Chunk chunk(Job job, @Nullable Receipt ticket, JsonNode event, int received) {
        EngineErrors.check(event);
        JsonNode choice = event.path("choices").path(0);
        if (choice.isMissingNode()) {
            return new Chunk(
                    List.of(),
                    List.of(),
                    null,
                    event.required("usage").required("completion_tokens").intValue(),
                    account(job, ticket, event));
        }
        int[] ids = Chunk.ids(choice.required("token_ids"));
        List<Chunk.Token> all = job.sampling().topLogprobs() == null
                ? Arrays.stream(ids).mapToObj(Chunk.Token::new).toList()
                : scored(choice.required("logprobs"));
        // With an echo, the prompt's tokens come first.
        int echoed = all.size() - ids.length;
        return new Chunk(
                all.subList(0, echoed),
                all.subList(echoed, all.size()),
                Chunk.finishReason(choice.path("finish_reason")),
                null,
                null);
    }

    /**
     * The decode worker tells how many prompt tokens it did not compute. Its own cache never gives it the last, so a count
     * that covers the ticket proves a transfer.
     */
    private static Chunk.@Nullable Account account(Job job, @Nullable Receipt ticket, JsonNode event) {
        if (!cachedTokens(event).isInt()) {
            return null;
        }
        int uncomputed = cachedTokens(event).intValue();
        boolean moved = ticket != null
                && uncomputed > 0
                && uncomputed >= ticket.claim().path("remote_num_tokens").asInt(job.prompt().length);
        return ticket != null && moved
                ? new Chunk.Account(uncomputed, ticket.cachedTokens())
                : new Chunk.Account(0, uncomputed);
    }

    private static List<Chunk.Token> scored(JsonNode logprobs) {
        var tokens = new ArrayList<Chunk.Token>();
        for (int i = 0; i < logprobs.required("tokens").size(); i++) {
            JsonNode own = logprobs.path("token_logprobs").path(i);
            tokens.add(new Chunk.Token(
                    id(logprobs.path("tokens").path(i).asString()),
                    own.isNumber() ? (float) own.doubleValue() : null,
                    logprobs.path("top_logprobs").path(i).properties().stream()
                            .map(other -> new Chunk.Token(
                                    id(other.getKey()), (float) other.getValue().doubleValue(), List.of()))
                            .toList()));
        }
        return tokens;
    }

    private static int id(String token) {
        return Integer.parseInt(token.substring(TOKEN_ID.length()));
    }

    private static JsonNode cachedTokens(JsonNode reply) {
        return reply.path("usage").path("prompt_tokens_details").path("cached_tokens");
    }

    private static ObjectNode body(Job job, Peer worker) {
        return worker.identity().body().putPOJO("prompt", job.prompt()).put("cache_salt", job.cacheSalt());
    }
}
