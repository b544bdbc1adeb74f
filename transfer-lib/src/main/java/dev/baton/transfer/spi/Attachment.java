package dev.baton.transfer.spi;

/** A peer's region made reachable on one link. A backend gets its own object back in {@link Operation#attachment()}. */
@FunctionalInterface
public interface Attachment extends AutoCloseable {
    @Override
    void close();
}
