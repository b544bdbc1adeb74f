package dev.baton.engine.source;

import static java.util.stream.Collectors.joining;

import dev.baton.engine.error.EngineException;
import dev.baton.hub.CachedFile;
import dev.baton.hub.CachedRepository;
import dev.baton.hub.Digests;
import dev.baton.hub.HubFile;
import dev.baton.hub.ProgressBar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Chooses a model among a repository's files and brings it into the cache, where later starts find it offline. */
final class HubModel {
    private static final List<String> PREFERRED_TYPES = List.of("Q4_K_M", "Q8_0");
    private static final int MAX_NAMES_SHOWN = 20;

    private final CachedRepository hub;
    private final WeightsDigests digests;
    private final Path folder;
    private final ProgressBar progress;

    HubModel(CachedRepository hub, WeightsDigests digests, ProgressBar progress) {
        this.hub = hub;
        this.digests = digests;
        this.folder = hub.folder();
        this.progress = progress;
    }

    /**
     * Returns the GGUF, or the first of its parts.
     *
     * @param wanted a file's path, a quantization type, or empty
     */
    Path obtain(String wanted) throws IOException {
        Path choice = CachedFile.obtain(
                folder.resolve("choice-" + Digests.shortOfText(wanted)),
                this::isUsable,
                partial -> Files.writeString(
                        partial, folder.relativize(fetch(wanted)).toString()));
        return folder.resolve(Files.readString(choice));
    }

    /** A part may have been deleted, and an earlier release may have chosen a sidecar. */
    private boolean isUsable(Path choice) throws IOException {
        Path first = folder.resolve(Files.readString(choice));
        return (first.endsWith(importedName()) || !Sidecars.isOne(first.toString()))
                && SplitName.parts(first.toString()).stream().map(Path::of).allMatch(Files::exists);
    }

    private Path fetch(String wanted) throws IOException {
        List<HubFile> files = hub.list();
        List<String> ggufs = files.stream()
                .filter(file -> file.name().endsWith(".gguf") && !Sidecars.isOne(file.path()))
                .map(file -> SplitName.parts(file.path()).get(0))
                .distinct()
                .toList();
        List<HubFile> safetensors = files.stream()
                .filter(file -> file.path().matches("model(-\\d+-of-\\d+)?\\.safetensors"))
                .toList();
        if (wanted.isEmpty() && !safetensors.isEmpty() && ggufs.stream().allMatch(Sidecars::mayBeOne)) {
            return importSafetensors(files, safetensors);
        }
        String model = choose(ggufs, wanted).orElseThrow(() -> noChoice(ggufs, wanted));
        List<HubFile> parts =
                SplitName.parts(model).stream().map(path -> find(files, path)).toList();
        Path target = hub.folderFor(parts);
        List<Path> paths = CachedRepository.paths(parts, target);
        if (!paths.stream().allMatch(Files::exists)) {
            digests.remember(paths, hub.downloadAndHash(parts, target));
        }
        return paths.get(0);
    }

    private EngineException noChoice(List<String> ggufs, String wanted) {
        if (ggufs.isEmpty()) {
            return new EngineException(
                    hub.name()
                            + (wanted.isEmpty() ? " has neither GGUF nor safetensors weights." : " has no GGUF model."),
                    "Choose a repository of GGUF files.");
        }
        return new EngineException(
                wanted.isEmpty()
                        ? hub.name() + " has no one GGUF file that is clearly the model."
                        : "%s has no one GGUF model that matches %s.".formatted(hub.name(), wanted),
                "Name one as hf:%s:FILE. It has: %s."
                        .formatted(
                                hub.name(),
                                ggufs.stream().limit(MAX_NAMES_SHOWN).collect(joining(", "))));
    }

    private static Optional<String> choose(List<String> ggufs, String wanted) {
        List<String> models =
                ggufs.stream().filter(path -> !Sidecars.mayBeOne(path)).toList();
        if (!wanted.isEmpty()) {
            return Optional.of(SplitName.parts(wanted).get(0))
                    .filter(ggufs::contains)
                    .or(() -> ofType(models, wanted));
        }
        if (models.size() == 1) {
            return Optional.of(models.get(0));
        }
        return PREFERRED_TYPES.stream()
                .flatMap(type -> ofType(models, type).stream())
                .findFirst();
    }

    private static Optional<String> ofType(List<String> models, String type) {
        Pattern ending = Pattern.compile("(.*[-._/])?" + Pattern.quote(type), Pattern.CASE_INSENSITIVE);
        List<String> matching = models.stream()
                .filter(model -> ending.matcher(SplitName.stem(model)).matches())
                .toList();
        return matching.size() == 1 ? Optional.of(matching.get(0)) : Optional.empty();
    }

    private String importedName() {
        return folder.getFileName() + "-Q8_0.gguf";
    }

    private Path importSafetensors(List<HubFile> files, List<HubFile> weights) throws IOException {
        var settings = new ArrayList<HubFile>();
        LlamaImporter.SETTINGS.forEach(path -> settings.add(find(files, path)));
        files.stream()
                .filter(file -> file.path().equals(ImportedVocabulary.TEMPLATE_FILE))
                .forEach(settings::add);
        var all = new ArrayList<>(settings);
        all.addAll(weights);
        Path target = hub.folderFor(all);
        return CachedFile.obtain(target.resolve(importedName()), partial -> {
            hub.download(settings, target);
            // This refuses another architecture before its weights are downloaded.
            var importer = new LlamaImporter(hub.name(), target);
            List<Path> downloaded = hub.download(weights, target);
            progress.note("Converting " + hub.name() + " to GGUF (Q8_0)");
            importer.write(downloaded, partial);
            for (Path file : downloaded) {
                Files.delete(file);
            }
        });
    }

    private HubFile find(List<HubFile> files, String path) {
        return files.stream()
                .filter(file -> file.path().equals(path))
                .findFirst()
                .orElseThrow(() -> new EngineException(
                        "%s lacks the file %s.".formatted(hub.name(), path), "Choose another repository."));
    }
}
