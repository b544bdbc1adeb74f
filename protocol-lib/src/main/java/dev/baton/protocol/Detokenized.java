package dev.baton.protocol;

/** The text of some tokens, control tokens included. */
public record Detokenized(String text) {}
