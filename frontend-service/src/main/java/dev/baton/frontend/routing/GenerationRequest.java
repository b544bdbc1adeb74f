package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.protocol.Sampling;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one client's request is to generate. Choice {@code i} of prompt {@code p} has the index
 * {@code p * choices + i}.
 *
 * @param model the one that made the prompts' token ids
 * @param maxTokens for each choice, and may be 0; a choice also ends at the context limit
 * @param sampling that of each prompt's first choice; the others derive their seeds from it
 * @param choices for each prompt
 * @param cacheSalt the one that the client asked for
 * @param remotePrefill null for the frontend's setting
 * @param scoresPrompts each choice begins with the log probabilities of its prompt, which {@code sampling} must ask for
 * @param seeded the client chose the seed
 */
public record GenerationRequest(
        ServedModel model,
        List<int[]> prompts,
        int maxTokens,
        Sampling sampling,
        @Nullable String cacheSalt,
        @Nullable RemotePrefill remotePrefill,
        Caller caller,
        int choices,
        boolean scoresPrompts,
        boolean seeded) {

    @Nullable
    String blockSalt() {
        return caller.salt(cacheSalt);
    }

    /** Seeds far apart, so that the choices of requests with seeds 1 and 2 are not the same answers. */
    Sampling sampling(int choice) {
        return sampling.withSeed(sampling.seed() + (choice % choices) * 0x9E3779B97F4A7C15L);
    }
}
