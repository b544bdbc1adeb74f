package dev.baton.transfer.rdma.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.baton.testing.CCompiler;
import dev.baton.testing.Suite;
import dev.baton.transfer.rdma.binding.DmaBufExporter.DmaBuf;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in for both drivers that checks its arguments. It says nothing of what a real driver allows. */
class GpuDriversTest {
    private static final long ADDRESS = 0x7000_0000_0010L;
    private static final String ABSENT = "libabsent-driver.so.1";
    private static final String DRIVER = """
            #include <fcntl.h>
            #include <stdint.h>
            #include <unistd.h>
            long current;
            int cuPointerGetAttribute(long *out, int what, uint64_t at) {
                *out = 77;
                return what != 1 || at != 0x700000000010;
            }
            int cuCtxPushCurrent_v2(long context) { current = context; return 0; }
            int cuCtxPopCurrent_v2(long *out) { *out = current; current = 0; return 0; }
            int cuMemGetHandleForAddressRange(int *out, uint64_t at, size_t size, int type, uint64_t flags) {
                if (current != 77 || at != 0x700000000000 || size != getpagesize() || type != 1 || flags) return 801;
                return (*out = open("/dev/zero", O_RDONLY)) < 0;
            }
            int hsa_amd_portable_export_dmabuf(uint64_t at, size_t size, int *out, uint64_t *offset) {
                if (at != 0x700000000010 || size != 100) return 4097;
                *offset = 1L << 33;
                return (*out = open("/dev/zero", O_RDONLY)) < 0;
            }
            """;

    private String path;
    private NativeLibrary driver;

    @BeforeEach
    void loadTheDriver(@TempDir Path folder) throws Exception {
        Suite.require(Platform.isLinux(), "dma-buf is part of Linux");
        path = folder.resolve("libdriver.so").toString();
        Path source = Files.writeString(folder.resolve("driver.c"), DRIVER);
        CCompiler.run(List.of("-shared", "-fPIC", "-o", path, source.toString()));
        driver = NativeLibrary.getInstance(path);
    }

    @Test
    void cudaExportsWholePagesInTheMemorysContextAndRestoresTheThreads() throws Exception {
        try (DmaBuf buffer = new GpuDrivers(path, ABSENT).export(ADDRESS, 100)) {
            assertThat(buffer.offset()).isEqualTo(0x10);
            assertThat(target(buffer)).hasToString("/dev/zero");
        }
        assertThat(driver.getGlobalVariableAddress("current").getLong(0)).isZero();
    }

    @Test
    void rocmGivesItsOwnOffset() throws Exception {
        try (DmaBuf buffer = new GpuDrivers(ABSENT, path).export(ADDRESS, 100)) {
            assertThat(buffer.offset()).isEqualTo(1L << 33);
            assertThat(target(buffer)).hasToString("/dev/zero");
        }
    }

    @Test
    void aRefusalGivesEachDriversReason() {
        assertThatThrownBy(() -> new GpuDrivers(path, ABSENT).export(ADDRESS, 1 << 20))
                .hasMessageContainingAll("cuMemGetHandleForAddressRange returned 801", ABSENT + " is not loaded");
    }

    private static Path target(DmaBuf buffer) throws Exception {
        return Files.readSymbolicLink(Path.of("/proc/self/fd/" + buffer.descriptor()));
    }
}
