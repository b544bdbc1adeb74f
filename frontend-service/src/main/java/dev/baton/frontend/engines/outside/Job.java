package dev.baton.frontend.engines.outside;

import static java.util.Objects.requireNonNull;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.routing.Assignment;
import dev.baton.hub.Digests;
import dev.baton.protocol.Sampling;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * One try of an attempt, in the terms that the outside engines share. Nothing of the client's body gets to a worker but
 * through this.
 *
 * @param sender null when the decode worker reads the prompt itself
 * @param id random, new for each try, and from 2^62 up, clear of the ids that workers count themselves
 */
public record Job(
        Assignment assignment, Peer decoder, @Nullable Peer sender, long id) {
    /** An escape of GBNF, which is matched whole so that an escaped backslash starts no other. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(x|.)");

    static Job of(Assignment assignment, @Nullable Worker sender) {
        return new Job(
                assignment,
                Peer.of(assignment.generator().worker()),
                sender == null ? null : Peer.of(sender),
                ThreadLocalRandom.current().nextLong(1L << 62, Long.MAX_VALUE));
    }

    public Peer prefiller() {
        return requireNonNull(sender);
    }

    /** With the output of earlier attempts. */
    public int[] prompt() {
        return assignment.demand().prompt().tokens();
    }

    public Sampling sampling() {
        return assignment.sampling();
    }

    /** At least 1, since not every engine takes 0. The engines refuse a limit past their context. */
    public int maxTokens() {
        int context = Math.min(decoder.contextLimit(), (sender == null ? decoder : sender).contextLimit());
        return Math.max(1, Math.min(assignment.demand().outputTokens(), context - prompt().length));
    }

    public int minTokens() {
        return Math.min(maxTokens(), Math.max(0, sampling().minTokens() - assignment.generated()));
    }

    public int[] endTokens() {
        return sampling().ignoreEos()
                ? new int[0]
                : decoder.files().vocabulary().endTokens();
    }

    /**
     * Null unless it matters, since a seed puts a whole batch on a slower sampler. It is never negative, and differs after
     * a resumption, which would otherwise repeat the first draws.
     */
    public @Nullable Long seed() {
        boolean matters = assignment.seeded() && sampling().temperature() > 0;
        return matters ? (sampling().seed() + assignment.generated()) & Long.MAX_VALUE : null;
    }

    /** A digest, since the engines limit a salt's length and characters. */
    public @Nullable String cacheSalt() {
        String salt = assignment.demand().prompt().cacheSalt();
        return salt == null ? null : Digests.ofText(salt);
    }

    /** In GBNF a hexadecimal escape has two digits. XGrammar would take in any digits that follow it. */
    public @Nullable String grammar() {
        String gbnf = sampling().grammar();
        return gbnf == null
                ? null
                : ESCAPE.matcher(gbnf).replaceAll(escape -> escape.group(1).equals("x") ? "\\\\u00" : "$0");
    }

    /** Those fields that every engine names alike. None is left out, or the model's own defaults would fill it. */
    public ObjectNode samplingFields() {
        Sampling sampling = sampling();
        ObjectNode fields = JsonNodeFactory.instance
                .objectNode()
                .put("temperature", sampling.temperature())
                .put("top_k", sampling.topK())
                .put("top_p", sampling.topP())
                .put("min_p", sampling.minP())
                .put("presence_penalty", sampling.presencePenalty())
                .put("frequency_penalty", sampling.frequencyPenalty())
                .put("repetition_penalty", sampling.repetitionPenalty())
                .put("ignore_eos", sampling.ignoreEos())
                .putPOJO("stop_token_ids", endTokens());
        return sampling.logitBias().isEmpty() ? fields : fields.putPOJO("logit_bias", sampling.logitBias());
    }
}
