package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.Failures;
import dev.baton.frontend.request.Limits;
import dev.baton.frontend.request.Prompt;
import dev.baton.frontend.routing.Tokenizer;
import dev.baton.protocol.TokenizeRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Turns what a client sent into a model's token ids. */
@Component
public final class Prompts {
    private final Cluster cluster;
    private final Tokenizer tokenizer;
    private final ChatTemplates templates;
    private final RequestDefaults defaults;

    Prompts(Cluster cluster, Tokenizer tokenizer, ChatTemplates templates, RequestDefaults defaults) {
        this.cluster = cluster;
        this.tokenizer = tokenizer;
        this.templates = templates;
        this.defaults = defaults;
    }

    public ServedModel model(@Nullable String name) {
        try {
            return cluster.model(name);
        } catch (ClusterException e) {
            throw Failures.blame(e, "model");
        }
    }

    /** Renders a chat at once, on the caller's thread. */
    public Mono<int[]> tokens(ServedModel model, Prompt prompt, String requestId) {
        if (prompt instanceof Prompt.Tokens given) {
            for (int id : given.ids()) {
                checkToken(model, given.param(), id);
            }
            return Mono.just(given.ids());
        }
        TokenizeRequest text = prompt instanceof Prompt.Text raw
                ? new TokenizeRequest(raw.text(), List.of(), raw.addBos())
                : render(model, (Prompt.Chat) prompt).text();
        return tokenize(model, text, prompt.param(), requestId);
    }

    /** An embedding model's input, in which the name of a control token is plain text. */
    Mono<int[]> inputTokens(ServedModel model, Prompt input, String requestId) {
        if (input instanceof Prompt.Text raw) {
            var all = new TokenizeRequest.Span(0, raw.text().length());
            return tokenize(model, new TokenizeRequest(raw.text(), List.of(all), raw.addBos()), raw.param(), requestId);
        }
        return tokens(model, input, requestId);
    }

    /** A text completion's prompt as its client would write it. */
    Mono<String> text(ServedModel model, Prompt prompt, String requestId) {
        return prompt instanceof Prompt.Tokens given
                ? tokenizer.detokenize(model, given.ids(), requestId)
                : Mono.just(((Prompt.Text) prompt).text());
    }

    ChatPrompt render(ServedModel model, Prompt.Chat chat) {
        try {
            return ChatPrompt.render(templates.of(model), model.card(), defaults.fill(model, chat.conversation()));
        } catch (ApiException e) {
            throw e.renaming("messages", chat.param());
        }
    }

    static void checkToken(ServedModel model, String param, int id) {
        int size = model.card().vocabularySize();
        if (id >= size) {
            throw ApiException.invalid(param, "has the token id " + id + ", and the model's ids end at " + (size - 1));
        }
    }

    Mono<int[]> tokenize(ServedModel model, TokenizeRequest request, String param, String requestId) {
        long limit = (long) model.contextLimit() * Limits.CHARACTERS_PER_TOKEN;
        if (request.text().length() > limit) {
            throw ApiException.about(
                    param,
                    "context_length_exceeded",
                    "has %d characters, and the limit is %d for this model's maximum context length of %d tokens"
                            .formatted(request.text().length(), limit, model.contextLimit()));
        }
        return tokenizer
                .tokenize(model, request, requestId)
                .onErrorMap(ClusterException.class, e -> Failures.blame(e, param));
    }
}
