package dev.baton.frontend.cluster;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.Disposables;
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
public final class Exchange<T> extends BaseSubscriber<T> {
    /** How long the end of a reply may lag behind the last of its content. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private final FluxSink<T> sink;
    private final BooleanSupplier ended;
    /** Called off at the reply's end, since it would keep the whole request alive through the next collection. */
    private final Disposable.Swap lingering = Disposables.swap();

    private volatile @Nullable Runnable hangUp;

    private Exchange(FluxSink<T> sink, BooleanSupplier ended) {
        this.sink = sink;
        this.ended = ended;
    }

    /**
     * Every error is a {@link WorkerFault}.
     *
     * @param head sets the request's headers, given the subscriber's context
     * @param body made on demand, so that an open stream does not keep it alive
     * @param ended whether the reply has said all that it will. Cancelling then leaves the connection to the pool
     */
    public static <T> Flux<T> of(
            HttpClient.RequestSender request,
            BiConsumer<HttpHeaders, ContextView> head,
            Supplier<byte[]> body,
            BiFunction<HttpClientResponse, ByteBufFlux, Publisher<T>> reply,
            BooleanSupplier ended) {
        return Flux.create(sink -> {
            var exchange = new Exchange<T>(sink, ended);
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

    /** A reply's whole content, which may be empty. */
    public static Mono<byte[]> whole(ByteBufFlux content, int maxBytes) {
        return content.asByteArray()
                .collect(ByteArrayOutputStream::new, (all, chunk) -> {
                    if (all.size() + chunk.length > maxBytes) {
                        throw WorkerFault.broken("a reply is longer than " + maxBytes + " bytes");
                    }
                    all.writeBytes(chunk);
                })
                .map(ByteArrayOutputStream::toByteArray);
    }

    /** On the channel's own thread, it is certain whether the channel still belongs to this call. */
    private void opened(Connection connection) {
        Channel channel = connection.channel();
        Runnable close = () -> {
            if (connection.equals(Connection.from(channel))) {
                channel.close();
            }
        };
        hangUp = () -> {
            if (ended.getAsBoolean()) {
                Future<?> later = channel.eventLoop().schedule(close, LINGER.toMillis(), TimeUnit.MILLISECONDS);
                lingering.replace(() -> later.cancel(false));
            } else {
                channel.eventLoop().execute(close);
            }
        };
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
        lingering.dispose();
        sink.complete();
    }
}
