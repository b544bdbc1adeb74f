package dev.baton.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A vendor's GPU library, compiled from {@code transfer-lib/src/test/c} against the vendor's real headers. */
public enum GpuStandIn {
    HIP("hip_stand_in.c", "libamdhip64.so"),
    HIP_WITHOUT_PEER_ACCESS("hip_stand_in.c", "libamdhip64.so"),
    CUDA("cuda_stand_in.c", "libcuda.so.1");

    private final String source;
    private final String file;

    @SuppressWarnings("ImmutableEnumChecker") // compiled once for each JVM
    private boolean built;

    GpuStandIn(String source, String file) {
        this.source = source;
        this.file = file;
    }

    /** What makes a process find this library. HIP's also works as an engine's environment within this process. */
    public Map<String, String> environment() {
        library();
        return this == CUDA
                ? Map.of("LD_LIBRARY_PATH", home().resolve("lib").toString())
                : Map.of("ROCM_PATH", home().toString());
    }

    public synchronized Path library() {
        Path library = home().resolve("lib").resolve(file);
        if (!built) {
            compile(library);
            built = true;
        }
        return library;
    }

    /** Compiler flags that find the vendor's headers. */
    public List<String> headerFlags() {
        return this == CUDA
                ? List.of(
                        "-isystem",
                        Fetched.path("cuda/targets/x86_64-linux/include").toString())
                : List.of("-isystem", Fetched.path("hip-headers/usr/include").toString(), "-D__HIP_PLATFORM_AMD__");
    }

    private Path home() {
        return Path.of("target", "stand-ins", name()).toAbsolutePath();
    }

    private void compile(Path library) {
        Path sources = Suite.projectRoot().resolve("transfer-lib/src/test/c");
        var arguments = new ArrayList<>(headerFlags());
        if (this == HIP_WITHOUT_PEER_ACCESS) {
            arguments.add("-DNO_PEER_ACCESS");
        }
        arguments.addAll(List.of("-shared", "-fPIC", "-pthread", "-O1", "-Wall", "-Werror", "-Wmissing-prototypes"));
        arguments.addAll(List.of("-o", library.toString()));
        arguments.addAll(List.of(
                sources.resolve(source).toString(),
                sources.resolve("gpu_model.c").toString()));
        try {
            Files.createDirectories(library.getParent());
            CCompiler.run(arguments);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }
}
