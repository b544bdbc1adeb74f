package dev.baton.transfer.tool;

import dev.baton.transfer.engine.Connection;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * The passive side of a benchmark, with one region for each connection. A request is a {@link Request} and a long; the
 * answer is an error text, empty on success, and the result's bytes.
 */
final class BenchTarget implements BiConsumer<Connection, byte[]> {
    enum Request {
        /** Replaces the region with one of the given size, and answers with its descriptor. */
        ALLOCATE_HOST,
        ALLOCATE_GPU,
        /** Fills the region from the given seed. */
        FILL,
        CHECKSUM
    }

    private final TransferEngine engine;
    private final int gpuDevice;
    /** The engine's event thread owns this. */
    private final Map<Connection, Region> regions = new HashMap<>();

    BenchTarget(TransferEngine engine, int gpuDevice) {
        this.engine = engine;
        this.gpuDevice = gpuDevice;
    }

    @Override
    public void accept(Connection from, byte[] message) {
        var answer = new WireWriter();
        try {
            var in = new WireReader(message);
            byte[] result = serve(from, in.getEnum(Request.class), in.getLong());
            answer.putText("").putBytes(result);
        } catch (RuntimeException e) {
            answer.putText(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        }
        from.sendNotification(answer.toBytes());
    }

    private byte[] serve(Connection from, Request request, long argument) {
        return switch (request) {
            case ALLOCATE_HOST, ALLOCATE_GPU -> {
                release(from);
                Region region = BenchMemory.allocate(engine, request == Request.ALLOCATE_GPU, gpuDevice, argument);
                regions.put(from, region);
                from.closed().thenRun(() -> release(from));
                yield region.descriptor().toBytes();
            }
            case FILL -> {
                BenchMemory.fill(regionOf(from), argument);
                yield new byte[0];
            }
            case CHECKSUM ->
                new WireWriter().putLong(BenchMemory.checksum(regionOf(from))).toBytes();
        };
    }

    private Region regionOf(Connection connection) {
        return Objects.requireNonNull(regions.get(connection), "No region has been allocated");
    }

    private void release(Connection connection) {
        Region region = regions.remove(connection);
        if (region != null) {
            region.close();
        }
    }
}
