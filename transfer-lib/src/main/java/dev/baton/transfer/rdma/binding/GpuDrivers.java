package dev.baton.transfer.rdma.binding;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.util.ArrayList;
import java.util.Map;

/** Asks whichever GPU driver owns some memory for a dma-buf descriptor of it. */
final class GpuDrivers implements DmaBufExporter {
    private static final int RTLD_LAZY = 1;
    private static final int RTLD_NOLOAD = 4;
    private static final int CU_POINTER_ATTRIBUTE_CONTEXT = 1;
    private static final int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;

    private final String cudaLibrary;
    private final String hsaLibrary;

    GpuDrivers(String cudaLibrary, String hsaLibrary) {
        this.cudaLibrary = cudaLibrary;
        this.hsaLibrary = hsaLibrary;
    }

    @Override
    public DmaBuf export(long address, long length) {
        var reasons = new ArrayList<String>();
        for (String name : new String[] {cudaLibrary, hsaLibrary}) {
            try {
                // A driver that this process has not loaded cannot own the memory.
                var driver =
                        NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY | RTLD_NOLOAD));
                return name.equals(cudaLibrary) ? fromCuda(driver, address, length) : fromHsa(driver, address, length);
            } catch (UnsatisfiedLinkError e) {
                reasons.add(name + " is not loaded or cannot export a dma-buf");
            } catch (VerbsException e) {
                reasons.add(e.getMessage());
            }
        }
        throw new VerbsException(String.join(", and ", reasons));
    }

    private static DmaBuf fromCuda(NativeLibrary cuda, long address, long length) {
        long page = Posix.getpagesize();
        long start = address & -page;
        long size = (address - start + length + page - 1) & -page;
        try (var out = new Struct(2 * Long.BYTES)) {
            call(cuda, "cuPointerGetAttribute", out.address(), CU_POINTER_ATTRIBUTE_CONTEXT, address);
            // The export needs the memory's context on this thread, which may never have used CUDA.
            call(cuda, "cuCtxPushCurrent_v2", out.bytes().getLong(0));
            try {
                long descriptor = out.address() + Long.BYTES;
                int type = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
                call(cuda, "cuMemGetHandleForAddressRange", descriptor, start, size, type, 0L);
                return new DmaBuf(out.bytes().getInt(Long.BYTES), address - start);
            } finally {
                call(cuda, "cuCtxPopCurrent_v2", out.address());
            }
        }
    }

    private static DmaBuf fromHsa(NativeLibrary hsa, long address, long length) {
        try (var out = new Struct(2 * Long.BYTES)) {
            call(hsa, "hsa_amd_portable_export_dmabuf", address, length, out.address(), out.address() + Long.BYTES);
            return new DmaBuf(out.bytes().getInt(0), out.bytes().getLong(Long.BYTES));
        }
    }

    private static void call(NativeLibrary driver, String function, Object... arguments) {
        int result = driver.getFunction(function).invokeInt(arguments);
        if (result != 0) {
            throw new VerbsException(function + " returned " + result);
        }
    }
}
