package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.Failures;
import dev.baton.frontend.request.Conversation;
import dev.baton.frontend.request.Field;
import dev.baton.frontend.request.SamplingFields;
import dev.baton.settings.reload.Reloadable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Gives a request its model's defaults for the fields that it leaves out. */
@Component
public final class RequestDefaults implements Reloadable {
    private final Cluster cluster;

    private volatile Map<String, ModelSettings.Defaults> byModel = Map.of();

    RequestDefaults(Cluster cluster, ModelSettings settings) {
        this.cluster = cluster;
        prepare(settings).run();
    }

    @Override
    public List<String> follows() {
        return List.of("baton.models");
    }

    @Override
    public Runnable prepare(Edit edit) {
        return prepare(edit.bind(ModelSettings.class));
    }

    /** Writes the defaults for sampling into the body, whose fields for that are the same in every API. */
    public Field fill(Field body) {
        ModelSettings.Defaults defaults = byModel.isEmpty() ? null : defaultsFor(body);
        if (defaults != null) {
            ObjectNode fields = samplingFields(defaults);
            if (body.get("repeat_penalty").present()) {
                fields.remove("repetition_penalty");
            }
            fields.forEachEntry((name, value) -> {
                if (!body.get(name).present()) {
                    ((ObjectNode) body.node()).set(name, value);
                }
            });
        }
        return body;
    }

    Conversation fill(ServedModel model, Conversation chat) {
        ModelSettings.Defaults defaults = byModel.get(model.name());
        return defaults == null ? chat : ThinkingDefaults.fill(chat, defaults);
    }

    private ModelSettings.@Nullable Defaults defaultsFor(Field body) {
        try {
            return byModel.get(cluster.model(body.get("model").optionalString()).name());
        } catch (ClusterException e) {
            throw Failures.blame(e, "model");
        }
    }

    private Runnable prepare(ModelSettings settings) {
        var next = new HashMap<String, ModelSettings.Defaults>();
        settings.models().forEach((name, model) -> {
            try {
                SamplingFields.read(new Field(samplingFields(model.defaults()), ""), null);
            } catch (ApiException e) {
                throw new FailureAnalyzedException(
                        "In baton.models." + name + ".defaults, "
                                + String.valueOf(e.getMessage()).replace('_', '-'),
                        "Give a value that a request could have.");
            }
            next.put(name, model.defaults());
        });
        return () -> byModel = next;
    }

    private static ObjectNode samplingFields(ModelSettings.Defaults defaults) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("temperature", defaults.temperature())
                .put("top_p", defaults.topP())
                .put("top_k", defaults.topK())
                .put("min_p", defaults.minP())
                .put("presence_penalty", defaults.presencePenalty())
                .put("frequency_penalty", defaults.frequencyPenalty())
                .put("repetition_penalty", defaults.repetitionPenalty())
                .removeNulls();
    }
}
