package dev.baton.engine.source;

import static java.util.stream.Collectors.joining;

import dev.baton.engine.EngineException;
import dev.baton.engine.source.HubRepository.File;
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

    private final HubRepository hub;
    private final Path folder;

    HubModel(HubRepository hub, Path folder) {
        this.hub = hub;
        this.folder = folder;
    }

    /**
     * Returns the GGUF, or the first of its parts.
     *
     * @param wanted a file's path, a quantization type, or empty
     */
    Path obtain(String wanted) throws IOException {
        Path choice = folder.resolve("choice-" + shortDigest(wanted));
        if (Files.exists(choice) && !isWhole(folder.resolve(Files.readString(choice)))) {
            Files.deleteIfExists(choice);
        }
        CachedFile.obtain(
                choice,
                partial -> Files.writeString(
                        partial, folder.relativize(fetch(wanted)).toString()));
        return folder.resolve(Files.readString(choice));
    }

    private static boolean isWhole(Path first) {
        return SplitName.parts(first.toString()).stream().map(Path::of).allMatch(Files::exists);
    }

    private Path fetch(String wanted) throws IOException {
        List<File> files = hub.list();
        List<String> models = files.stream()
                .filter(file -> file.name().endsWith(".gguf") && !file.name().contains("mmproj"))
                .map(file -> SplitName.parts(file.path()).get(0))
                .distinct()
                .toList();
        if (models.isEmpty() && wanted.isEmpty()) {
            return importSafetensors(files);
        }
        String model = choose(models, wanted)
                .orElseThrow(() -> new EngineException(
                        wanted.isEmpty()
                                ? hub.name + " has several GGUF files."
                                : "%s has no one GGUF file that matches %s.".formatted(hub.name, wanted),
                        "Name one as hf:%s:FILE. It has: %s."
                                .formatted(
                                        hub.name,
                                        models.stream().limit(MAX_NAMES_SHOWN).collect(joining(", ")))));
        List<File> parts =
                SplitName.parts(model).stream().map(path -> find(files, path)).toList();
        return download(parts, folderFor(parts)).get(0);
    }

    private static Optional<String> choose(List<String> models, String wanted) {
        if (!wanted.isEmpty()) {
            return Optional.of(SplitName.parts(wanted).get(0))
                    .filter(models::contains)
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

    private Path importSafetensors(List<File> files) throws IOException {
        List<File> weights = files.stream()
                .filter(file -> file.path().matches("model(-\\d+-of-\\d+)?\\.safetensors"))
                .toList();
        if (weights.isEmpty()) {
            throw new EngineException(
                    hub.name + " has neither GGUF nor safetensors weights.", "Choose a repository of GGUF files.");
        }
        var settings = new ArrayList<File>();
        LlamaImporter.SETTINGS.forEach(path -> settings.add(find(files, path)));
        files.stream()
                .filter(file -> file.path().equals(ImportedVocabulary.TEMPLATE_FILE))
                .forEach(settings::add);
        var all = new ArrayList<>(settings);
        all.addAll(weights);
        Path target = folderFor(all);
        return CachedFile.obtain(target.resolve(folder.getFileName() + "-Q8_0.gguf"), partial -> {
            download(settings, target);
            // This refuses another architecture before its weights are downloaded.
            var importer = new LlamaImporter(hub.name, target);
            List<Path> downloaded = download(weights, target);
            hub.progress.note("Converting " + hub.name + " to GGUF (Q8_0)");
            importer.write(downloaded, partial);
            for (Path file : downloaded) {
                Files.delete(file);
            }
        });
    }

    private File find(List<File> files, String path) {
        return files.stream()
                .filter(file -> file.path().equals(path))
                .findFirst()
                .orElseThrow(() -> new EngineException(
                        "%s lacks the file %s.".formatted(hub.name, path), "Choose another repository."));
    }

    private List<Path> download(List<File> files, Path target) throws IOException {
        var paths = new ArrayList<Path>();
        for (File file : files) {
            paths.add(hub.download(file, target));
        }
        return paths;
    }

    /** Named after the contents, so that files of two revisions never mix. */
    private Path folderFor(List<File> files) throws IOException {
        return folder.resolve(shortDigest(files.stream().map(File::checksum).collect(joining())));
    }

    private static String shortDigest(String text) throws IOException {
        return Digests.ofText(text).substring(0, 16);
    }
}
