package dev.baton.frontend.engines.outside;

/**
 * A worker's load, by its own figures.
 *
 * @param kvTokensCapacity 0 if it does not tell
 * @param prefillTokensPerSecond likewise
 * @param progress any number that changes while its engine works
 */
public record Gauges(
        boolean draining,
        int running,
        int waiting,
        int kvTokensInUse,
        int kvTokensCapacity,
        double prefillTokensPerSecond,
        double progress) {}
