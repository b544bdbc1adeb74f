package dev.baton.protocol;

/** A sequence of token ids. */
public record TokenIds(int[] tokens) {}
