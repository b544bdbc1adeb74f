package dev.baton.engine.source;

import dev.baton.engine.ModelFiles;
import dev.baton.engine.binding.Libc;
import dev.baton.engine.error.EngineException;
import dev.baton.hub.CachedFile;
import dev.baton.hub.Hub;
import dev.baton.hub.HubException;
import dev.baton.hub.ProgressBar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds, downloads or makes the files of a model. Workers that start together may share the cache. */
public final class ModelResolver {
    public static final String DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";

    private static final String FORMS =
            "Give the path of a GGUF file, hf:OWNER/REPO[:FILE], synthetic:tiny or synthetic:135m.";

    private static final Pattern HUB_SPEC = Pattern.compile("hf:(" + Hub.REPOSITORY + ")(?::(.+))?");

    /** Raise this when the synthetic models' bytes change, so that no cache keeps the old ones. */
    private static final int SYNTHETIC_REVISION = 1;

    private final Hub hub;
    private final WeightsDigests digests;

    ModelResolver(Hub hub) {
        this.hub = hub;
        this.digests = new WeightsDigests(hub.cache().resolve("digests"), hub.progress());
    }

    /** Uses {@link Hub#fromEnvironment}, and shows progress on standard error. */
    public static ModelResolver fromEnvironment() {
        return new ModelResolver(Hub.fromEnvironment(new ProgressBar(System.err, Libc.errorsGoToTerminal())));
    }

    /**
     * Returns the model's files, or throws {@link EngineException}.
     *
     * @param spec a GGUF path, {@code hf:OWNER/REPO[:FILE]}, {@code synthetic:tiny} or {@code synthetic:135m}
     */
    public ModelFiles resolve(String spec) {
        try {
            if (spec.startsWith("synthetic:")) {
                return files(spec, synthetic(spec));
            }
            if (spec.startsWith("hf:")) {
                return fromHub(spec);
            }
            Path file = Path.of(spec).toAbsolutePath();
            return files(SplitName.stem(String.valueOf(file.getFileName())), file);
        } catch (HubException e) {
            throw new EngineException(e.problem(), e.remedy(), e);
        } catch (IOException | InvalidPathException e) {
            throw new EngineException(
                    "The model %s cannot be prepared: %s.".formatted(spec, e),
                    "Check that it is readable, and that %s is writable and has room; BATON_CACHE names another folder."
                            .formatted(hub.cache()),
                    e);
        }
    }

    private ModelFiles fromHub(String spec) throws IOException {
        Matcher parts = HUB_SPEC.matcher(spec);
        if (!parts.matches()) {
            throw new EngineException(spec + " does not name a repository.", FORMS);
        }
        String repository = parts.group(1);
        var model = new HubModel(hub.repository(repository, "Or give a GGUF's path."), digests, hub.progress());
        return files(repository, model.obtain(parts.group(2) == null ? "" : parts.group(2)));
    }

    private Path synthetic(String spec) throws IOException {
        SyntheticModel model = switch (spec) {
            case "synthetic:tiny" -> SyntheticModel.TINY;
            case "synthetic:135m" -> SyntheticModel.SMOL_135M;
            default -> throw new EngineException("There is no model " + spec + ".", FORMS);
        };
        return CachedFile.obtain(
                hub.cache().resolve("models/" + spec.replace(':', '-') + "-r" + SYNTHETIC_REVISION + ".gguf"),
                partial -> model.write(partial, SyntheticModel.DEFAULT_SEED));
    }

    private ModelFiles files(String name, Path anyPart) throws IOException {
        List<Path> parts =
                SplitName.parts(anyPart.toString()).stream().map(Path::of).toList();
        for (Path part : parts) {
            if (!Files.isRegularFile(part)) {
                throw new EngineException(
                        "There is no model file " + part + ".",
                        parts.size() > 1 ? "Put all %d parts in one folder.".formatted(parts.size()) : FORMS);
            }
        }
        return new ModelFiles(name, parts, digests.of(parts));
    }
}
