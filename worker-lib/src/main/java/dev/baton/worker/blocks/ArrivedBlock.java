package dev.baton.worker.blocks;

/**
 * A block that holds a receive slot.
 *
 * @param intact it is as it was sent. If not, only the header's ticket and epoch mean anything
 * @param release returns the slot's credit; run exactly once
 */
public record ArrivedBlock(
        BlockHeader header, boolean intact, long address, long size, String transport, Runnable release) {}
