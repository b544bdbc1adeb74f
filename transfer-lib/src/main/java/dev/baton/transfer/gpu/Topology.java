package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The GPUs that this process sees, in the order of their ordinals, and which can reach which. */
record Topology(List<Gpu> gpus) {
    /** @param peers ordinals of the other GPUs whose memory this one can reach */
    record Gpu(String busId, String name, List<Integer> peers) {}

    /** One GPU is enough, since processes can share it or each see a different one. Several must be linked. */
    static Topology probe(GpuRuntime runtime) {
        int count = runtime.deviceCount();
        if (count == 0) {
            throw new TransferException(Kind.UNAVAILABLE, "the runtime lists no device");
        }
        List<Gpu> gpus = IntStream.range(0, count)
                .mapToObj(device -> new Gpu(
                        runtime.pciBusId(device).toLowerCase(Locale.ROOT),
                        runtime.name(device),
                        IntStream.range(0, count)
                                .filter(peer -> peer != device && runtime.canAccessPeer(device, peer))
                                .boxed()
                                .toList()))
                .toList();
        if (count > 1 && gpus.stream().allMatch(gpu -> gpu.peers().isEmpty())) {
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    "none of the " + count + " GPUs has peer access to another",
                    "Enable peer access, show every worker the same single GPU, or use another transport.");
        }
        return new Topology(gpus);
    }

    String busId(int device) {
        require(device);
        return gpus.get(device).busId();
    }

    void require(int device) {
        if (device < 0 || device >= gpus.size()) {
            throw new TransferException(
                    Kind.INVALID_CONFIG,
                    "GPU " + device + " does not exist in this process",
                    "Use an ordinal from 0 to " + (gpus.size() - 1) + ".");
        }
    }

    /** -1 for a GPU that this process does not see. */
    int ordinalOf(String busId) {
        return IntStream.range(0, gpus.size())
                .filter(device -> gpus.get(device).busId().equals(busId))
                .findFirst()
                .orElse(-1);
    }

    /** True for a GPU that this process does not see: only opening its handle can tell. */
    boolean mayReach(int device, String busId) {
        int target = ordinalOf(busId);
        return target < 0 || target == device || gpus.get(device).peers().contains(target);
    }

    List<String> describe() {
        var lines = new ArrayList<String>();
        for (Gpu gpu : gpus) {
            List<String> peers = gpu.peers().stream().map(this::busId).toList();
            lines.add("GPU " + lines.size() + ": " + gpu.name() + " at " + gpu.busId()
                    + (peers.isEmpty() ? "" : ", peer access to " + String.join(", ", peers)));
        }
        return lines;
    }
}
