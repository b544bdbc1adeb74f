package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asks a worker to take into its cache the blocks that it lacks, of all of {@code tokens} but the last.
 */
public record FetchRequest(int[] tokens, @Nullable String cacheSalt, Owner owner) {}
