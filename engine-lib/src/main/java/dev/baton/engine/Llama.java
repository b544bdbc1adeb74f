package dev.baton.engine;

import dev.baton.engine.binding.GgufFile;
import dev.baton.engine.binding.NativeBuild;
import dev.baton.engine.binding.NativeLog;
import dev.baton.engine.binding.NativeModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The llama.cpp library, of which a process loads one.
 *
 * <pre>{@code
 * ModelFiles files = ModelResolver.fromEnvironment().resolve("synthetic:tiny");
 * try (Model model = Llama.load().open(files, GpuOptions.ALL_LAYERS);
 *         Context context = model.newContext(options)) { ... }
 * }</pre>
 */
public final class Llama {
    private static final Logger LOG = LoggerFactory.getLogger(Llama.class);
    private static final String INSTALL =
            "Run scripts/install-llama.sh, or set LLAMA_HOME to a shared-library build of llama.cpp v0.9.0 or b9222.";
    private static final String REPLACE = "Download or convert the model again.";

    private static @Nullable Llama loaded;

    private final Path library;
    private final NativeBuild build;
    private final BuildInfo info;

    private Llama(Path library) {
        this.library = library;
        try {
            build = new NativeBuild(library);
        } catch (UnsatisfiedLinkError e) {
            String reason = String.valueOf(e.getMessage()).lines().limit(2).reduce("", (a, b) -> a + " " + b);
            throw new EngineException("%s cannot be used:%s.".formatted(library, reason), INSTALL, e);
        }
        info = new BuildInfo(
                build.version(),
                build.version() + "+" + build.commit(),
                BuildInfo.kernels(build.systemInfo()),
                build.devices());
    }

    /** Whether {@link #load()} would find a library. */
    public static boolean isInstalled() {
        return LlamaHome.library(LlamaHome.configured()).isPresent();
    }

    /** The library already loaded, else the one in {@code LLAMA_HOME}, else the one that install-llama.sh installed. */
    public static synchronized Llama load() {
        return loaded != null ? loaded : load(LlamaHome.configured());
    }

    /** Loads the library in this folder, and logs its kernels and devices. */
    public static synchronized Llama load(Path home) {
        Path library = LlamaHome.library(home)
                .orElseThrow(() -> new EngineException("There is no llama.cpp library in " + home + ".", INSTALL));
        if (loaded == null) {
            loaded = new Llama(library);
            BuildInfo info = loaded.info;
            LOG.info(
                    "llama.cpp {} from {}: kernels {}, devices {}",
                    info.version(),
                    home,
                    info.kernels(),
                    info.devices());
            info.slowKernelWarning(cpuFlags()).ifPresent(LOG::warn);
        } else if (!loaded.library.equals(library)) {
            throw new IllegalStateException("This process has already loaded " + loaded.library);
        }
        return loaded;
    }

    private static List<String> cpuFlags() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("flags"))
                    .findFirst()
                    .map(line -> List.of(line.split("\\s+")))
                    .orElse(List.of());
        } catch (IOException notLinux) {
            return List.of();
        }
    }

    public BuildInfo info() {
        return info;
    }

    public Model open(ModelFiles files, GpuOptions gpu) {
        if (gpu.tensorSplit().size() > build.maxDevices()) {
            throw new EngineException(
                    "The tensor split has %d shares."
                            .formatted(gpu.tensorSplit().size()),
                    "Give one for each GPU, at most %d.".formatted(build.maxDevices()));
        }
        NativeLog.takeErrors();
        files.paths().forEach(Llama::requireWhole);
        Path first = files.paths().get(0);
        NativeModel model = NativeLog.advising(
                        first + " is probably damaged. " + REPLACE,
                        () -> build.loadModel(first, gpu.layers(), gpu.tensorSplit()))
                .orElseThrow(
                        () -> new EngineException(
                                "llama.cpp %s cannot load %s: %s."
                                        .formatted(info.version(), first, NativeLog.takeErrors()),
                                "Choose a model that this build supports and that fits in memory, or put fewer layers on the GPU."));
        if (!model.generatesText()) {
            model.close();
            throw Model.notGenerative(files.name());
        }
        return new Model(files.name(), model, info());
    }

    /** Reading mapped weights past the end of their file would kill the process. */
    private static void requireWhole(Path file) {
        long size;
        try {
            size = Files.size(file);
        } catch (IOException e) {
            throw new EngineException("The model file " + file + " cannot be read.", "Check its path.", e);
        }
        long promised = GgufFile.promisedSize(file)
                .orElseThrow(() -> new EngineException(
                        "%s is damaged, or is not a GGUF file: %s.".formatted(file, NativeLog.takeErrors()), REPLACE));
        if (size < promised) {
            throw new EngineException(
                    "%s is cut short: it has %d of %d bytes.".formatted(file, size, promised), REPLACE);
        }
    }
}
