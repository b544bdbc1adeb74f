package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.Demand;
import dev.baton.protocol.Sampling;

/**
 * What one attempt is to generate, and where.
 *
 * @param demand its prompt is the client's, followed by the output of earlier attempts
 * @param generator the claim on the worker that generates
 * @param promptLength how many of the tokens are the client's
 * @param seeded the client chose the seed
 */
public record Assignment(
        RequestContext context,
        Demand demand,
        Worker.Claim generator,
        int promptLength,
        Sampling sampling,
        boolean seeded) {

    /** How many tokens earlier attempts have generated. */
    public int generated() {
        return demand.prompt().length() - promptLength;
    }

    /** The limit for all of the output, earlier attempts' too. */
    public int maxTokens() {
        return generated() + demand.outputTokens();
    }
}
