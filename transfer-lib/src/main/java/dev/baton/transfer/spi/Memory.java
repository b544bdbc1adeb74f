package dev.baton.transfer.spi;

import dev.baton.transfer.MemoryKind;

/**
 * A region as its owner sees it.
 *
 * @param id random, and never used again
 * @param address valid in the owner's process
 * @param device the GPU's ordinal in the owner's process; 0 for host memory
 */
public record Memory(long id, long address, long size, MemoryKind kind, int device) {
    public boolean contains(long offset, long length) {
        return offset >= 0 && length >= 0 && offset <= size && length <= size - offset;
    }
}
