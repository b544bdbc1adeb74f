package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.output.StopStrings;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.protocol.Sampling;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the requests of every API have in common.
 *
 * @param echo each choice begins with its prompt
 * @param choices for each prompt
 * @param maxTokens null for as many as the context holds
 * @param sampling without a grammar as yet
 * @param seeded the client chose the seed
 * @param remotePrefill null leaves it to the frontend's setting
 */
public record Options(
        boolean stream,
        boolean includeUsage,
        boolean echo,
        int choices,
        @Nullable TokenLimit maxTokens,
        Sampling sampling,
        boolean seeded,
        StopStrings stops,
        Set<Integer> stopTokens,
        @Nullable String cacheSalt,
        @Nullable RemotePrefill remotePrefill) {

    /** The token limit with which clients of llama-server ask for none. */
    private static final int UNLIMITED = -1;

    /** A bound on the output, and the field that set it. */
    public record TokenLimit(String param, int tokens) {}

    static Options read(Field body, @Nullable Integer topLogprobs, boolean echo) {
        Unsupported.refuseIn(body);
        int choices = body.get("n").integer(1, Limits.CHOICES, 1);
        if (body.get("best_of").integer(1, Integer.MAX_VALUE, 1) > choices) {
            throw ApiException.unsupported("best_of", "is not supported; use n");
        }
        // Neither changes anything here, but a wrong type is still a mistake.
        body.get("store").flag(false);
        body.get("verbosity").optionalString();
        TokenLimit older = tokenLimit(body.get(body.get("max_tokens").present() ? "max_tokens" : "n_predict"), echo);
        Field newer = body.get("max_completion_tokens");
        return read(
                body,
                choices,
                newer.present() ? tokenLimit(newer, echo) : older,
                stops(body.get("stop")),
                topLogprobs,
                echo);
    }

    /** For an API that gives one answer, and has its own fields for the token limit and the stop strings. */
    public static Options ofOneAnswer(Field body, Field limit, Field stop) {
        Unsupported.refuseIn(body);
        return read(body, 1, tokenLimit(limit, false), stops(stop), null, false);
    }

    private static Options read(
            Field body,
            int choices,
            @Nullable TokenLimit limit,
            StopStrings stops,
            @Nullable Integer topLogprobs,
            boolean echo) {
        Sampling sampling = SamplingFields.read(body, topLogprobs);
        if (limit != null && sampling.minTokens() > limit.tokens()) {
            throw ApiException.invalid("min_tokens", "must not exceed " + limit.param() + " of " + limit.tokens());
        }
        Field salt = body.get("cache_salt");
        return new Options(
                body.get("stream").flag(false),
                body.get("stream_options").get("include_usage").flag(false),
                echo,
                choices,
                limit,
                sampling,
                body.get("seed").present(),
                stops,
                body.get("stop_token_ids").items(Limits.STOP_TOKENS).stream()
                        .map(id -> id.integer(0, Integer.MAX_VALUE))
                        .collect(Collectors.toUnmodifiableSet()),
                salt.present() ? salt.string(Limits.CACHE_SALT_CHARACTERS) : null,
                remotePrefill(body.get("baton").get("remote_prefill")));
    }

    private static @Nullable TokenLimit tokenLimit(Field limit, boolean echo) {
        int tokens = limit.integer(UNLIMITED, Integer.MAX_VALUE, UNLIMITED);
        if (tokens == 0 && !echo) {
            throw limit.invalid("must be 1 or more, or -1 for the rest of the context");
        }
        return tokens == UNLIMITED ? null : new TokenLimit(limit.path(), tokens);
    }

    private static @Nullable RemotePrefill remotePrefill(Field mode) {
        return mode.present()
                ? RemotePrefill.valueOf(mode.oneOf("auto", "always", "never").toUpperCase(Locale.ROOT))
                : null;
    }

    private static StopStrings stops(Field stop) {
        if (stop.present() && !stop.node().isString() && !stop.node().isArray()) {
            throw stop.wrongType("a string or an array of strings");
        }
        List<Field> strings = stop.node().isString() ? List.of(stop) : stop.items(Limits.STOP_STRINGS);
        return new StopStrings(strings.stream()
                .filter(Field::present)
                .map(each -> each.string(Limits.STOP_CHARACTERS))
                .toList());
    }
}
