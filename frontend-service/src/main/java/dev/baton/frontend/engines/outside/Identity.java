package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.WorkerFault;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a worker tells once about itself.
 *
 * @param model its own name for the model
 * @param contextLimit 0 if it does not tell
 * @param transport how it moves KV, or {@link #UNSPLIT}. Only workers with the same one pair
 * @param needsSender it never computes a prompt itself
 * @param caches it keeps the KV of prompts for later ones
 * @param details whatever else its adapter needs
 */
public record Identity(
        String model, int contextLimit, String transport, boolean needsSender, boolean caches, JsonNode details) {
    public static final String UNSPLIT = "not split";

    /** The start of a request's body for this worker. */
    public ObjectNode body() {
        return JsonNodeFactory.instance.objectNode().put("model", model);
    }

    /** The first entry of a reply from {@code /v1/models}. Any others are adapters of that model. */
    public static JsonNode listedModel(JsonNode models, String owner) {
        JsonNode model = models.path("data").path(0);
        if (!model.path("owned_by").asString("").equals(owner)) {
            throw WorkerFault.broken(
                    "its /v1/models is not that of " + owner + ", so it is another engine or a router");
        }
        return model;
    }
}
