package dev.baton.transfer;

/** Where a region's bytes live. */
public enum MemoryKind {
    HOST,
    GPU
}
