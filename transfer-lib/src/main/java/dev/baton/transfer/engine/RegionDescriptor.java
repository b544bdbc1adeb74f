package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;

/** Names a region to peers. It grants nothing without the cluster token, and dies with the region or its engine. */
public record RegionDescriptor(long id, long size, MemoryKind kind) {
    public byte[] toBytes() {
        return new WireWriter().putLong(id).putLong(size).putEnum(kind).toBytes();
    }

    public static RegionDescriptor fromBytes(byte[] bytes) {
        var in = new WireReader(bytes);
        return in.whole(new RegionDescriptor(in.getLong(), in.getLong(), in.getEnum(MemoryKind.class)));
    }
}
