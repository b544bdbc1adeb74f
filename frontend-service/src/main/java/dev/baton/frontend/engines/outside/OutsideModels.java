package dev.baton.frontend.engines.outside;

import static java.util.Objects.requireNonNull;

import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.cluster.Pool;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.engines.files.ModelFiles;
import dev.baton.frontend.engines.files.ModelFilesException;
import dev.baton.protocol.Role;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.stereotype.Component;

/** Reads the files of each model in {@code baton.models} at start-up, and lists its workers for the cluster. */
@Component
final class OutsideModels implements Pool.Source {
    private final Map<String, OutsideModel> models = new TreeMap<>();
    private final EngineClient client;

    OutsideModels(ModelSettings settings, List<Adapter> adapters, EngineClient client) {
        this.client = client;
        settings.models()
                .forEach((name, model) -> models.put(
                        name, new OutsideModel(name, model, adapter(name, model, adapters), files(name, model))));
    }

    OutsideModel of(ServedModel model) {
        return requireNonNull(models.get(model.name()));
    }

    @Override
    public List<Pool> pools() {
        return models.values().stream()
                .flatMap(model -> Stream.of(Role.values()).map(role -> pool(model, role)))
                .toList();
    }

    private Pool pool(OutsideModel model, Role role) {
        ModelSettings.Model settings = model.settings();
        return new Pool(
                model.adapter().name(),
                model.name(),
                role,
                settings.urls(role),
                settings.names(role),
                url -> new EngineProbe(model, role, new WorkerServer(url, settings.apiKey(), model.adapter(), client)));
    }

    private static Adapter adapter(String name, ModelSettings.Model model, List<Adapter> adapters) {
        return adapters.stream()
                .filter(adapter -> adapter.name().equals(model.engine()))
                .findFirst()
                .orElseThrow(() -> new FailureAnalyzedException(
                        "baton.models.%s.engine is '%s'.".formatted(name, model.engine()),
                        "Choose one of %s. Baton's own workers go in baton.discovery."
                                .formatted(adapters.stream()
                                        .map(Adapter::name)
                                        .sorted()
                                        .collect(Collectors.joining(", ")))));
    }

    private static ModelFiles files(String name, ModelSettings.Model model) {
        try {
            return ModelFiles.load(model.files());
        } catch (ModelFilesException e) {
            throw new FailureAnalyzedException(
                    "baton.models.%s.files is '%s'. %s".formatted(name, model.files(), e.problem()), e.remedy());
        }
    }
}
