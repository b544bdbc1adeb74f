package dev.baton.frontend.engines.files;

import dev.baton.hub.CachedFile;
import dev.baton.hub.CachedRepository;
import dev.baton.hub.Hub;
import dev.baton.hub.HubException;
import dev.baton.hub.HubFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Finds the folder that an operator's name for a model stands for, and fills it if it is a repository's. */
record ModelSource(String name, Hub hub) {
    private static final String HUB_PREFIX = "hf:";
    private static final String FORMS = "Give the folder that holds the model's tokenizer.json, or hf:OWNER/REPO.";

    /** Lists the files of a finished download, so that later starts need no network. */
    private static final String LIST = "tokenizer-files";

    ModelFolder open() {
        if (name.startsWith(HUB_PREFIX)) {
            String repository = name.substring(HUB_PREFIX.length());
            if (!Hub.REPOSITORY.matcher(repository).matches()) {
                throw new ModelFilesException(name + " does not name a repository.", FORMS);
            }
            return fromHub(repository, "");
        }
        Path path = path();
        if (Files.isDirectory(path)) {
            return new ModelFolder(path, path.toString());
        }
        if (Files.exists(path)) {
            throw new ModelFilesException(path + " is a file, not a folder.", FORMS);
        }
        if (!Hub.REPOSITORY.matcher(name).matches()) {
            throw new ModelFilesException("There is no folder " + path + ".", FORMS);
        }
        return fromHub(name, "There is no folder %s, so %s was taken for a repository. ".formatted(path, name));
    }

    private Path path() {
        if (name.isBlank()) {
            throw new ModelFilesException("The name of the model's files is empty.", FORMS);
        }
        String home = hub.environment().getOrDefault("HOME", System.getProperty("user.home"));
        try {
            return Path.of(name.startsWith("~/") ? home + name.substring(1) : name)
                    .toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new ModelFilesException("%s is not a path: %s.".formatted(name, e.getReason()), FORMS, e);
        }
    }

    private ModelFolder fromHub(String repositoryName, String preface) {
        try {
            CachedRepository repository = hub.repository(repositoryName, "Or give the model's folder.");
            Path folder = repository.folder();
            Path list = CachedFile.obtain(
                    folder.resolve(LIST),
                    found -> isWhole(folder, Files.readAllLines(found)),
                    partial -> Files.write(partial, download(repository)));
            return new ModelFolder(
                    folder.resolve(Files.readAllLines(list).get(0)).resolveSibling(""), repositoryName);
        } catch (HubException e) {
            throw new ModelFilesException(preface + e.problem(), e.remedy(), e);
        } catch (IOException e) {
            throw new ModelFilesException(
                    preface + "The files of %s cannot be stored: %s.".formatted(repositoryName, e),
                    "Check that %s is writable and has room; BATON_CACHE names another folder. Or give the model's folder."
                            .formatted(hub.cache()),
                    e);
        }
    }

    private static boolean isWhole(Path folder, List<String> files) {
        return !files.isEmpty() && files.stream().map(folder::resolve).allMatch(Files::isRegularFile);
    }

    /** Returns their paths within the repository's folder. */
    private static List<String> download(CachedRepository repository) throws IOException {
        List<HubFile> listed = repository.list();
        if (listed.stream().noneMatch(file -> file.path().equals(ModelFile.TOKENIZER.fileName))) {
            throw ModelFolder.noTokenizer(
                    repository.name(), listed.stream().map(HubFile::path).toList());
        }
        var wanted = new ArrayList<HubFile>();
        for (ModelFile kind : ModelFile.values()) {
            for (HubFile file : listed) {
                if (file.path().equals(kind.fileName)) {
                    kind.requireWithinLimit(file.size(), repository.name());
                    wanted.add(file);
                }
            }
        }
        return repository.download(wanted, repository.folderFor(wanted)).stream()
                .map(path -> repository.folder().relativize(path).toString())
                .toList();
    }
}
