package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.request.CompletionRequest;
import dev.baton.frontend.request.EmbeddingsRequest;
import dev.baton.frontend.request.Options;
import dev.baton.frontend.request.Prompt;
import dev.baton.frontend.routing.Caller;
import dev.baton.frontend.routing.EmbeddingRequest;
import dev.baton.protocol.Sampling;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Fits a request to its model, so that whatever can be refused is refused before any prompt starts. */
@Component
public final class Planner {
    private static final int TOKENIZED_AT_ONCE = 4;

    private final Prompts prompts;

    Planner(Prompts prompts) {
        this.prompts = prompts;
    }

    /** Does its heavy work at once, on the caller's thread. */
    public Mono<Plan> plan(CompletionRequest request, String requestId) {
        ServedModel model = prompts.model(request.model());
        if (model.card().embeds()) {
            throw wrongKind(
                    model, "gives only embeddings, and cannot write text. Use /v1/embeddings, or another model");
        }
        Options options = request.options();
        options.sampling().logitBias().keySet().forEach(id -> Prompts.checkToken(model, "logit_bias", id));
        options.stopTokens().forEach(id -> Prompts.checkToken(model, "stop_token_ids", id));
        if (request.prompts().get(0) instanceof Prompt.Chat chat) {
            ChatPrompt prompt = prompts.render(model, chat);
            OutputConstraint constraint = OutputConstraint.ofChat(
                    request.constraint(), chat.conversation().tools(), prompt);
            return plan(
                    request,
                    model,
                    constraint,
                    List.of(prompts.tokenize(model, prompt.text(), chat.param(), requestId)),
                    requestId);
        }
        List<Mono<int[]>> tokens = request.prompts().stream()
                .map(prompt -> prompts.tokens(model, prompt, requestId))
                .toList();
        return plan(request, model, OutputConstraint.ofText(request.constraint()), tokens, requestId);
    }

    /** Tokenizes every input, and refuses the request for the first that does not fit. */
    public Mono<EmbeddingRequest> plan(EmbeddingsRequest request, Caller caller) {
        ServedModel model = prompts.model(request.model());
        Integer size = model.card().embeddingSize();
        if (size == null) {
            throw wrongKind(
                    model,
                    "writes text, and gives no embeddings. Choose an embedding model, whose GGUF states a pooling type");
        }
        if (request.dimensions() != null && request.dimensions() > size) {
            throw ApiException.invalid("dimensions", "must not exceed this model's " + size);
        }
        return Flux.fromIterable(request.inputs())
                .flatMapSequential(
                        input -> prompts.inputTokens(model, input, caller.requestId())
                                .doOnNext(ids -> checkInput(model, input.param(), ids.length)),
                        TOKENIZED_AT_ONCE)
                .collectList()
                .map(all -> new EmbeddingRequest(model, all, caller));
    }

    private static void checkInput(ServedModel model, String param, int tokens) {
        if (tokens == 0) {
            throw ApiException.invalid(param, "is empty");
        }
        if (tokens > model.contextLimit()) {
            throw tooLong(model, param, ApiException.quote(param) + " has " + tokens);
        }
    }

    private static ApiException wrongKind(ServedModel model, String problem) {
        return new ApiException(
                400,
                "model_not_supported",
                "model",
                "The model " + ApiException.quote(model.name()) + " " + problem + ".");
    }

    private Mono<Plan> plan(
            CompletionRequest request,
            ServedModel model,
            OutputConstraint constraint,
            List<Mono<int[]>> tokens,
            String requestId) {
        Options options = request.options();
        Sampling sampling = withGrammar(options.sampling(), constraint.grammar());
        return Flux.mergeSequential(tokens, TOKENIZED_AT_ONCE, 1)
                .index((index, ids) -> {
                    checkRoom(model, request.prompts().get(index.intValue()).param(), ids.length, options);
                    return ids;
                })
                .collectList()
                .flatMap(all -> echoes(request, model, requestId)
                        .map(echoes -> new Plan(model, all, echoes, options, sampling, constraint)));
    }

    private Mono<List<String>> echoes(CompletionRequest request, ServedModel model, String requestId) {
        return Flux.fromIterable(request.options().echo() ? request.prompts() : List.of())
                .flatMapSequential(prompt -> prompts.text(model, prompt, requestId), TOKENIZED_AT_ONCE)
                .collectList();
    }

    private static void checkRoom(ServedModel model, String param, int promptTokens, Options options) {
        if (promptTokens == 0) {
            throw ApiException.invalid(param, "is empty");
        }
        int room = model.contextLimit() - promptTokens;
        int minTokens = options.sampling().minTokens();
        if (room < 1) {
            throw tooLong(model, param, "the prompt has " + promptTokens + ", which leaves none for an answer");
        } else if (minTokens > room) {
            throw tooLong(
                    model,
                    "min_tokens",
                    "the prompt has %d, so min_tokens can be at most %d, not %d"
                            .formatted(promptTokens, room, minTokens));
        }
    }

    /** Libraries look for the words "maximum context length" to tell this refusal from others. */
    private static ApiException tooLong(ServedModel model, String param, String detail) {
        return new ApiException(
                400,
                "context_length_exceeded",
                param,
                "This model's maximum context length is " + model.contextLimit() + " tokens, and " + detail + ".");
    }

    private static Sampling withGrammar(Sampling free, @Nullable String grammar) {
        return new Sampling(
                free.temperature(),
                free.topK(),
                free.topP(),
                free.minP(),
                free.seed(),
                free.presencePenalty(),
                free.frequencyPenalty(),
                free.repetitionPenalty(),
                free.logitBias(),
                free.minTokens(),
                free.ignoreEos(),
                grammar,
                free.topLogprobs());
    }
}
