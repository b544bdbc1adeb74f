package dev.baton.frontend.engines;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.routing.RequestContext;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.util.context.Context;

/** One stream from a worker, delivered through the request's mailbox and watched for silence. */
public final class WorkerStream<E> extends BaseSubscriber<List<E>> {
    /** Tells when a stream that brings nothing has failed. */
    public interface Watch {
        /** Something has arrived. */
        void reset();

        /** A tick has passed with the stream waiting. Null means to wait on. */
        @Nullable
        WorkerFault tick(boolean heard);
    }

    /** The stream's owner. It closes the stream at the last event; any other end is a fault. */
    public record Reader<E>(Consumer<E> onEvent, Consumer<WorkerFault> onFault, BooleanSupplier wantsMore) {}

    private final RequestContext context;
    private final Watch watch;
    private final Reader<E> reader;
    private boolean heard;
    private boolean paused;
    private boolean closed;

    public WorkerStream(RequestContext context, Watch watch, Reader<E> reader) {
        this.context = context;
        this.watch = watch;
        this.reader = reader;
    }

    /** The worker has shown that it got the request. */
    public boolean heard() {
        return heard;
    }

    /** Reads on, or leaves the rest in the socket, where it holds back this stream alone. */
    public void pull() {
        if (paused && reader.wantsMore().getAsBoolean()) {
            paused = false;
            request(1);
        }
    }

    public void tick() {
        WorkerFault fault = paused || closed ? null : watch.tick(heard);
        if (fault != null) {
            fail(fault);
        }
    }

    public void close() {
        closed = true;
        cancel();
    }

    @Override
    public Context currentContext() {
        return context.trace();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(List<E> events) {
        context.mailbox().execute(() -> deliver(events));
    }

    @Override
    protected void hookOnError(Throwable error) {
        context.mailbox().execute(() -> fail(WorkerFault.of(error)));
    }

    @Override
    protected void hookOnComplete() {
        context.mailbox().execute(() -> fail(WorkerFault.broken("the stream ended early")));
    }

    private void deliver(List<E> events) {
        heard = true;
        watch.reset();
        for (int i = 0; i < events.size() && !closed; i++) {
            reader.onEvent().accept(events.get(i));
        }
        paused = true;
        pull();
    }

    private void fail(WorkerFault fault) {
        if (!closed) {
            close();
            reader.onFault().accept(fault);
        }
    }
}
