package dev.baton.frontend.cluster;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/**
 * What the settings say of models' names.
 *
 * @param aliases to the model of each
 * @param configured the models that the settings name
 * @param outside those among them that other engines serve
 */
record Naming(
        boolean strict,
        @Nullable String defaultModel,
        Map<String, String> aliases,
        Set<String> configured,
        Set<String> outside) {

    static Naming of(ClusterSettings.Routing routing, ModelSettings settings) {
        var aliases = new TreeMap<String, String>();
        settings.models().forEach((name, model) -> {
            for (String alias : model.aliases()) {
                String other = settings.models().containsKey(alias) ? alias : aliases.put(alias, name);
                if (other != null && !other.equals(name)) {
                    throw new FailureAnalyzedException(
                            "baton.models.%s.aliases has '%s', which already stands for the model %s."
                                    .formatted(name, alias, other),
                            "Give each name to one model.");
                }
            }
        });
        var configured = new TreeSet<>(settings.models().keySet());
        String given = routing.defaultModel();
        String defaultModel = given.isEmpty() ? null : aliases.getOrDefault(given, given);
        if (defaultModel != null) {
            configured.add(defaultModel);
        }
        return new Naming(
                routing.strictModelNames(),
                defaultModel,
                aliases,
                configured,
                settings.outside().keySet());
    }
}
