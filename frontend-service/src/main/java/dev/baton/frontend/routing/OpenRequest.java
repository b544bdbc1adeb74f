package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.Worker;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/**
 * What any request has while it is open: one permit, its ticks, and its standing with the {@link RetryPolicy}. All but
 * {@link #begin} runs in its mailbox.
 *
 * @param <E> what its subscriber gets
 */
abstract class OpenRequest<E> implements Tries.Request {
    private static final Logger log = LoggerFactory.getLogger(OpenRequest.class);

    final Services services;
    final FluxSink<E> sink;
    final RequestContext context;

    private final Set<Worker> deaths = new HashSet<>();

    private boolean open;
    private boolean committed;
    private long tokens;
    private long idleTicks;
    private @Nullable Disposable timer;

    OpenRequest(Services services, Caller caller, FluxSink<E> sink) {
        this.services = services;
        this.sink = sink;
        this.context = new RequestContext(
                caller.requestId(), caller.newOwner(), new Mailbox(this::crashed), Context.of(sink.contextView()));
    }

    /** It has its permit. */
    abstract void start();

    /** Passes a tick on to its work. */
    abstract void tick();

    /** Ends all of its work, and returns the outcome to count. */
    abstract RoutingMetrics.Outcome stop(RoutingMetrics.Outcome outcome);

    final void begin() {
        context.mailbox().execute(this::acquire);
    }

    final boolean isOpen() {
        return open;
    }

    /** Notes that a worker has taken some of its work, and returns whether that was the first time. */
    final boolean commit() {
        boolean first = !committed;
        committed = true;
        idleTicks = 0;
        return first;
    }

    /** Passes on a token, a score or a vector. */
    final void deliver(E result) {
        tokens++;
        idleTicks = 0;
        sink.next(result);
    }

    final void complete() {
        if (close(RoutingMetrics.Outcome.COMPLETED)) {
            sink.complete();
        }
    }

    @Override
    public final RetryPolicy.Standing standing() {
        return new RetryPolicy.Standing(committed, deaths.size(), tokens, Countdown.TICK.multipliedBy(idleTicks));
    }

    @Override
    public final void died(Worker worker) {
        deaths.add(worker);
    }

    @Override
    public final void failed(ClusterException error) {
        if (close(RoutingMetrics.Outcome.of(error))) {
            sink.error(error);
        }
    }

    private void acquire() {
        open = services.bulkhead().tryAcquirePermission();
        if (!open) {
            var full = ClusterException.overloaded("This frontend already has its limit of "
                    + services.settings().maxRequests() + " open requests");
            services.metrics().ended(RoutingMetrics.Outcome.of(full));
            sink.error(full);
            return;
        }
        sink.onCancel(() -> context.mailbox().execute(() -> close(RoutingMetrics.Outcome.CANCELLED)));
        scheduleTick();
        start();
    }

    private void scheduleTick() {
        timer = services.timer()
                .schedule(
                        () -> context.mailbox().execute(this::onTick),
                        Countdown.TICK.toMillis(),
                        TimeUnit.MILLISECONDS);
    }

    private void onTick() {
        if (open) {
            scheduleTick();
            idleTicks++;
            tick();
        }
    }

    private boolean close(RoutingMetrics.Outcome outcome) {
        if (!open) {
            return false;
        }
        open = false;
        services.bulkhead().onComplete();
        if (timer != null) {
            timer.dispose();
        }
        services.metrics().ended(stop(outcome));
        return true;
    }

    private void crashed(RuntimeException error) {
        log.error("Request {} failed in the frontend", context.requestId(), error);
        failed(new ClusterException(500, "internal_error", "The frontend failed; its log has the cause", null));
    }
}
