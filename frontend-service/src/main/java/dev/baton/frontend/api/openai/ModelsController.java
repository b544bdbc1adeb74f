package dev.baton.frontend.api.openai;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.JsonResponse;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The models that can be served now. */
@RestController
final class ModelsController {
    private final Cluster cluster;

    /** Clients require a date, and a GGUF file has none. */
    private final long started = Instant.now().getEpochSecond();

    ModelsController(Cluster cluster) {
        this.cluster = cluster;
    }

    @GetMapping("/v1/models")
    Mono<Void> list(ServerHttpResponse response) {
        ObjectNode list = JsonNodeFactory.instance.objectNode().put("object", "list");
        list.putArray("data").addAll(entries().values());
        return JsonResponse.send(response, list);
    }

    /** A name may hold slashes, which some clients escape and others do not. */
    @GetMapping("/v1/models/{*id}")
    Mono<Void> one(@PathVariable String id, ServerHttpResponse response) {
        String name = id.substring(1);
        if (name.isEmpty()) {
            return list(response);
        }
        ObjectNode entry = entries().get(name);
        if (entry == null) {
            throw new ApiException(
                    404, "model_not_found", "model", "The model " + ApiException.quote(name) + " is not served.");
        }
        return JsonResponse.send(response, entry);
    }

    /** The models, and then their aliases, for the clients that take only a listed name. */
    private Map<String, ObjectNode> entries() {
        List<ServedModel> models = cluster.models();
        var entries = new LinkedHashMap<String, ObjectNode>();
        models.forEach(model -> entries.put(model.name(), describe(model.name(), model)));
        cluster.aliases().forEach((alias, name) -> {
            entries.remove(alias);
            models.stream()
                    .filter(model -> model.name().equals(name))
                    .forEach(model -> entries.put(alias, describe(alias, model).put("root", name)));
        });
        return entries;
    }

    private ObjectNode describe(String id, ServedModel model) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("id", id)
                .put("object", "model")
                .put("created", started)
                .put("owned_by", "baton")
                .put("max_model_len", model.contextLimit());
    }
}
