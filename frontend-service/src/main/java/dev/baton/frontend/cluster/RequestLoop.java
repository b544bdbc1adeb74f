package dev.baton.frontend.cluster;

import io.netty.channel.EventLoop;
import java.util.Optional;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.stereotype.Component;
import reactor.netty.http.server.HttpServer;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Notes in each request's context which event loop serves its client. A worker's stream that is read on another loop
 * would have to wake that one for every token.
 */
@Component
final class RequestLoop implements NettyServerCustomizer {
    /** Empty for work that no client's connection began. */
    static Optional<EventLoop> of(ContextView context) {
        return context.getOrEmpty(RequestLoop.class);
    }

    @Override
    public HttpServer apply(HttpServer server) {
        return server.mapHandle((handling, client) -> handling.contextWrite(
                Context.of(RequestLoop.class, client.channel().eventLoop())));
    }
}
