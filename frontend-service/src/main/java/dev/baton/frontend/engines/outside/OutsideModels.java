package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.cluster.Pool;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.engines.files.ModelFiles;
import dev.baton.frontend.engines.files.ModelFilesException;
import dev.baton.protocol.Role;
import dev.baton.settings.reload.Reloadable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.stereotype.Component;

/** Reads the files of each model that another engine serves, and lists its workers for the cluster. */
@Component
final class OutsideModels implements Pool.Source, Reloadable {
    private final List<Adapter> adapters;
    private final EngineClient client;

    private volatile Map<String, Entry> current = Map.of();
    /** For a request that chose its model just before a reload. */
    private volatile Map<String, Entry> previous = Map.of();

    private int revisions;

    /** @param lists the settings with the latest lists of workers */
    private record Entry(OutsideModel model, int revision, ModelSettings.Model lists) {}

    OutsideModels(ModelSettings settings, List<Adapter> adapters, EngineClient client) {
        this.adapters = adapters;
        this.client = client;
        prepare(settings).run();
    }

    OutsideModel of(ServedModel served) {
        return Stream.of(current, previous)
                .flatMap(entries -> entries.values().stream())
                .map(Entry::model)
                .filter(model -> model.weights().equals(served.weights()))
                .findFirst()
                .orElseThrow(() -> ClusterException.unavailable("The model '" + served.name() + "' has been changed"));
    }

    @Override
    public List<Pool> pools() {
        return current.values().stream()
                .flatMap(entry -> Stream.of(Role.values()).map(role -> pool(entry, role)))
                .toList();
    }

    @Override
    public List<String> follows() {
        return List.of("baton.models");
    }

    @Override
    public Runnable prepare(Edit edit) {
        return prepare(edit.bind(ModelSettings.class));
    }

    private Runnable prepare(ModelSettings settings) {
        var next = new TreeMap<String, Entry>();
        settings.outside().forEach((name, model) -> next.put(name, entry(name, model)));
        return () -> {
            previous = current;
            current = next;
        };
    }

    private Entry entry(String name, ModelSettings.Model settings) {
        Entry old = current.get(name);
        if (old != null && old.lists().terms().equals(settings.terms())) {
            return new Entry(old.model(), old.revision(), settings);
        }
        Adapter adapter = adapter(name, settings, adapters);
        ModelFiles files = old != null && old.lists().files().equals(settings.files())
                ? old.model().files()
                : files(name, settings);
        return new Entry(new OutsideModel(name, settings, adapter, files), revisions++, settings);
    }

    private Pool pool(Entry entry, Role role) {
        OutsideModel model = entry.model();
        ModelSettings.Model settings = entry.lists();
        return new Pool(
                model.adapter().name(),
                model.name(),
                role,
                entry.revision(),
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
