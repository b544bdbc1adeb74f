package dev.baton.engine;

import dev.baton.engine.binding.Device;
import dev.baton.engine.binding.GgufFile;
import dev.baton.engine.binding.Installation;
import dev.baton.engine.binding.ModelParams;
import dev.baton.engine.binding.NativeBuild;
import dev.baton.engine.binding.NativeLog;
import dev.baton.engine.binding.NativeModel;
import dev.baton.engine.context.Buffers;
import dev.baton.engine.context.ContextMaker;
import dev.baton.engine.error.EngineException;
import dev.baton.hub.CacheFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The llama.cpp library, of which a process loads one.
 *
 * <pre>{@code
 * ModelFiles files = ModelResolver.fromEnvironment().resolve("synthetic:tiny");
 * try (Model model = Llama.load().open(files, ModelOptions.DEFAULTS);
 *         Context context = model.newContext(options)) { ... }
 * }</pre>
 */
public final class Llama {
    private static final Logger LOG = LoggerFactory.getLogger(Llama.class);
    private static final String INSTALL =
            "Run scripts/install-llama.sh, or set LLAMA_HOME to a recent shared-library build of llama.cpp.";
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
            throw new EngineException("%s cannot be used: %s.".formatted(library, NativeBuild.reason(e)), INSTALL, e);
        }
        var identity = new BuildIdentity(library, build.version(), build.commit());
        info = new BuildInfo(
                identity.version(),
                identity.stateFormat(),
                BuildInfo.kernels(build.systemInfo()),
                build.backends().devices().stream().map(Device::toString).toList());
    }

    /** {@code LLAMA_HOME}, else where install-llama.sh installs. */
    static Path configuredHome() {
        return CacheFolder.variable("LLAMA_HOME")
                .orElseGet(() -> CacheFolder.path().resolve("llama/current"));
    }

    /** Whether {@link #load()} would find a library. */
    public static boolean isInstalled() {
        return Installation.library(configuredHome()).isPresent();
    }

    /** The library already loaded, else the one in {@code LLAMA_HOME}, else the one that install-llama.sh installed. */
    public static synchronized Llama load() {
        return loaded != null ? loaded : load(configuredHome());
    }

    /** Loads the library in this folder, and logs its kernels and devices. */
    public static synchronized Llama load(Path home) {
        Path library = Installation.library(home)
                .orElseThrow(() -> new EngineException("There is no llama.cpp library in " + home + ".", INSTALL));
        if (loaded == null) {
            loaded = new Llama(library);
            BuildInfo info = loaded.info;
            LOG.info(
                    "llama.cpp {} from {}: kernels {}, devices {}, struct layout from {}",
                    info.version(),
                    home,
                    info.kernels(),
                    info.devices(),
                    loaded.build.layoutSource());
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

    /** Each GPU once, though two backends may offer it. An integrated one counts only where there is no other. */
    List<String> distinctGpus() {
        List<Device> devices = build.backends().devices();
        return devices.stream().filter(Device::isGpu).min(Comparator.comparing(Device::kind)).stream()
                .flatMap(first -> devices.stream()
                        .filter(other ->
                                other.kind() == first.kind() && backend(other).equals(backend(first))))
                .map(Device::name)
                .toList();
    }

    private static String backend(Device gpu) {
        return gpu.name().replaceFirst("\\d+$", "");
    }

    public Model open(ModelFiles files, ModelOptions options) {
        if (options.offload().wantsGpu()) {
            build.backends()
                    .problems()
                    .forEach(problem -> LOG.warn(
                            "A GPU backend is of no use: {}. Check the GPU's driver and libraries. To run on the CPU"
                                    + " without this warning, set the devices to 'none'.",
                            problem));
        }
        ModelParams params = params(options);
        NativeLog.takeErrors();
        files.paths().forEach(Llama::requireWhole);
        Path first = files.paths().get(0);
        NativeLog.Heard<Optional<NativeModel>> load = NativeLog.advising(
                first + " is probably damaged, unless an error above gives another cause. " + REPLACE,
                () -> build.loadModel(first, params));
        NativeModel model = load.result()
                .orElseThrow(
                        () -> new EngineException(
                                "llama.cpp %s cannot load %s: %s."
                                        .formatted(info.version(), first, NativeLog.takeErrors()),
                                "Choose a model that this build supports and that fits in memory, or put fewer layers on the GPU."));
        if (!model.isServable()) {
            model.close();
            throw ContextMaker.notServable(files.name());
        }
        List<Device> gpus = options.offload().gpus(build.backends().devices());
        return new Model(files, model, options, Buffers.in(load.lines()), gpus);
    }

    private ModelParams params(ModelOptions options) {
        try {
            ModelParams params = build.modelParams();
            options.offload().applyTo(params, build.backends().devices(), build.maxDevices());
            if (options.mlock()) {
                params.lockInMemory();
            }
            if (options.numa() != ModelOptions.Numa.DISABLED) {
                build.useNuma(options.numa().name());
            }
            return params;
        } catch (UnsupportedOperationException e) {
            throw new EngineException(
                    "A setting cannot be applied: " + e.getMessage() + ".", "Leave it out, or use a newer build.", e);
        }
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
