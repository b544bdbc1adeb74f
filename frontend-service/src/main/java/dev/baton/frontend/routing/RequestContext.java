package dev.baton.frontend.routing;

import dev.baton.protocol.Owner;
import java.util.concurrent.Executor;
import reactor.util.context.Context;

/**
 * What every call on behalf of one client's request shares.
 *
 * @param mailbox runs its tasks one at a time, so the request's state needs no lock
 * @param trace the subscriber's Reactor context
 */
public record RequestContext(String requestId, Owner owner, Executor mailbox, Context trace) {}
