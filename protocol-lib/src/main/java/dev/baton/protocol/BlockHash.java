package dev.baton.protocol;

/** 128 bits of SHA-256 that name a token prefix under one fingerprint and one cache salt. */
public record BlockHash(long high, long low) {}
