package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.WorkerFault;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import reactor.util.context.ContextView;

/**
 * One HTTP call on a pooled connection, which is safe to cancel. Reactor Netty's own cancelling closes the connection even
 * when the whole reply has arrived unread, and by then another call may have it.
 */
final class Exchange<T> extends BaseSubscriber<T> {
    private final FluxSink<T> sink;
    private volatile @Nullable Runnable hangUp;

    private Exchange(FluxSink<T> sink) {
        this.sink = sink;
    }

    /**
     * Every error is a {@link WorkerFault}.
     *
     * @param head sets the request's headers, given the subscriber's context
     * @param body made on demand, so that an open stream does not keep it alive
     */
    static <T> Flux<T> of(
            HttpClient.RequestSender request,
            BiConsumer<HttpHeaders, ContextView> head,
            Supplier<byte[]> body,
            BiFunction<HttpClientResponse, ByteBufFlux, Publisher<T>> reply) {
        return Flux.create(sink -> {
            var exchange = new Exchange<T>(sink);
            request.send((sent, outbound) -> {
                        outbound.withConnection(exchange::opened);
                        if (sink.isCancelled()) {
                            return Mono.error(WorkerFault.broken("the call was cancelled"));
                        }
                        head.accept(sent.requestHeaders(), sink.contextView());
                        return outbound.send(Mono.just(Unpooled.wrappedBuffer(body.get())));
                    })
                    .response(reply)
                    .subscribe(exchange);
            sink.onRequest(exchange::request).onCancel(exchange::abandon);
        });
    }

    /** On the channel's own thread, it is certain whether the channel still belongs to this call. */
    private void opened(Connection connection) {
        Channel channel = connection.channel();
        hangUp = () -> channel.eventLoop().execute(() -> {
            if (connection.equals(Connection.from(channel))) {
                channel.close();
            }
        });
    }

    private void abandon() {
        Runnable close = hangUp;
        if (close != null) {
            close.run();
        }
        requestUnbounded();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {}

    @Override
    protected void hookOnNext(T value) {
        if (!sink.isCancelled()) {
            sink.next(value);
        }
    }

    @Override
    protected void hookOnError(Throwable error) {
        if (!sink.isCancelled()) {
            sink.error(WorkerFault.of(error));
        }
    }

    @Override
    protected void hookOnComplete() {
        sink.complete();
    }
}
