package dev.baton.transfer.gpu;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import dev.baton.testing.GpuStandIn;
import java.util.Map;

/** What this process has of the HIP stand-in now, and the copies that it has made so far. */
record Counts(long allocations, long mappings, long streams, long copies) {
    static Counts counts() {
        long[] counts = new long[4];
        NativeLibrary.getInstance(GpuStandIn.HIP.library().toString(), Map.of(Library.OPTION_OPEN_FLAGS, 1))
                .getFunction("stand_in_counts")
                .invokeVoid(new Object[] {counts});
        return new Counts(counts[0], counts[1], counts[2], counts[3]);
    }
}
