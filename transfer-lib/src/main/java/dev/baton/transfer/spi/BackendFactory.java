package dev.baton.transfer.spi;

/** Opens a backend. This is also its probe, so it opens the real resource. */
@FunctionalInterface
public interface BackendFactory {
    /** Throws a {@code TransferException} of kind {@code UNAVAILABLE}, with reason and remedy, leaving nothing open. */
    Backend open(BackendContext context);
}
