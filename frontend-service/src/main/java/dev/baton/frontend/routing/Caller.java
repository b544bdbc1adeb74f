package dev.baton.frontend.routing;

import dev.baton.hub.Digests;
import dev.baton.protocol.Owner;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request.
 *
 * @param requestId goes into a header and the log, so it must be short printable ASCII
 * @param tenant null for a client that has no name
 * @param priority a higher one goes first
 */
public record Caller(String requestId, @Nullable String tenant, int priority) {
    /** For one run of the request. Every frontend must give a tenant the same number. */
    Owner newOwner() {
        long number = tenant == null ? 0 : Long.parseUnsignedLong(Digests.shortOfText(tenant), 16);
        return new Owner(number, priority, ThreadLocalRandom.current().nextLong());
    }

    /** The salt of its blocks. A tenant's name has no slash, so no salt that one asks for reaches another's blocks. */
    @Nullable
    String salt(@Nullable String asked) {
        if (tenant == null) {
            return asked == null ? null : "unnamed/" + asked;
        }
        return "tenant/" + tenant + (asked == null ? "" : "/" + asked);
    }
}
