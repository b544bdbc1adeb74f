package dev.baton.decode.schedule;

import dev.baton.worker.block.BlockHeader;

/**
 * A block in a receive slot.
 *
 * @param intact its checksum is right
 * @param release returns the slot's credit; run exactly once
 */
public record ArrivedBlock(
        BlockHeader header, boolean intact, long address, long size, String transport, Runnable release) {}
