package dev.baton.transfer.engine;

import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Operation.Direction;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;

/** Every metric that the library publishes. */
record TransferMeters(MeterRegistry registry) {
    /** Why traffic left a better transport. */
    enum Fallback {
        /** A link that had worked broke, and its backend is resting. */
        LINK_FAILED,
        /** RDMA was asked for, and XGMI stands in. */
        NO_RDMA,
        /** {@code auto} found nothing better than TCP for a peer. */
        ONLY_TCP
    }

    Counter bytes(Transport transport, Direction direction) {
        return Counter.builder("baton.transfer.bytes")
                .description("Bytes that this engine wrote to or read from its peers")
                .tags("transport", transport.toString(), "direction", tag(direction))
                .register(registry);
    }

    Counter fallbacks(Fallback cause) {
        return Counter.builder("baton.transfer.fallbacks")
                .description("Times that a better transport was given up")
                .tags("cause", tag(cause))
                .register(registry);
    }

    private static String tag(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
