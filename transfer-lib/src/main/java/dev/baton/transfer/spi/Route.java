package dev.baton.transfer.spi;

import dev.baton.transfer.MemoryKind;

/** A peer, and the kinds of memory on this side and on its side. */
public record Route(PeerInfo peer, MemoryKind local, MemoryKind remote) {
    public boolean hostOnly() {
        return local == MemoryKind.HOST && remote == MemoryKind.HOST;
    }
}
