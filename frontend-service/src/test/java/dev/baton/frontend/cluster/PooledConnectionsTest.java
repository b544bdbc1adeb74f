package dev.baton.frontend.cluster;

import static dev.baton.frontend.Bench.PATIENCE;
import static dev.baton.frontend.Bench.SHORT;
import static dev.baton.frontend.Bench.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.Bench;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;

class PooledConnectionsTest {
    @RegisterExtension
    final Bench bench = new Bench();

    /** The connection of each generate call. */
    private final List<Channel> used = new CopyOnWriteArrayList<>();
    /** These seem open until they are next written to, as when a firewall has forgotten them. */
    private final Set<Channel> stale = ConcurrentHashMap.newKeySet();

    private final AtomicInteger staleUses = new AtomicInteger();
    private final StubWorker decode = bench.add(new StubWorker(Role.DECODE, "d", 0, this::watched));

    private HttpServer watched(HttpServer server) {
        return server.doOnConnection(connection -> {
                    if (connection instanceof HttpServerRequest request
                            && request.uri().equals(WorkerApi.GENERATE)) {
                        used.add(connection.channel());
                    }
                })
                .doOnChannelInit((observer, channel, address) -> channel.pipeline()
                        .addFirst(new ChannelInboundHandlerAdapter() {
                            @Override
                            public void channelRead(ChannelHandlerContext context, Object message) {
                                if (stale.contains(channel)) {
                                    ReferenceCountUtil.release(message);
                                    staleUses.incrementAndGet();
                                    context.close();
                                } else {
                                    context.fireChannelRead(message);
                                }
                            }
                        }));
    }

    @Test
    void aFinishedStreamLeavesItsConnectionForTheNextEvenIfItsEndComesLate() {
        decode.answer = request -> StubWorker.says("Hi")
                .apply(request)
                .concatWith(Mono.delay(Duration.ofMillis(50)).then(Mono.empty()));
        bench.start();

        until(() -> {
            bench.serve(SHORT);
            return Set.copyOf(used).size() < used.size();
        });
    }

    @Test
    void aFinishedStreamWhoseEndNeverComesLosesItsConnection() {
        decode.answer = request -> StubWorker.says("Hi").apply(request).concatWith(Flux.never());
        bench.start();

        bench.serve(SHORT);

        until(() -> !used.get(0).isOpen());
    }

    @Test
    void aStreamIsReadOnTheEventLoopOfItsClientWhicheverLoopsHaveConnectionsToSpare() {
        bench.start();
        var onOwnLoop = new CopyOnWriteArrayList<Boolean>();
        DisposableServer frontend = new RequestLoop()
                .apply(HttpServer.create().host("127.0.0.1").port(0))
                .handle((request, response) -> {
                    Thread own = Thread.currentThread();
                    return bench.generate(SHORT)
                            .events()
                            // As when a body has been parsed off the loop.
                            .subscribeOn(Schedulers.parallel())
                            // That thread, or a timer's, passes on what arrives while it is at work.
                            .filter(event -> Thread.currentThread() instanceof FastThreadLocalThread)
                            .doOnNext(event -> onOwnLoop.add(own.equals(Thread.currentThread())))
                            .then();
                })
                .bindNow();
        try {
            HttpClient client = HttpClient.newConnection().host("127.0.0.1").port(frontend.port());
            for (int i = 0; i < 8; i++) {
                client.get().uri("/").response().block(PATIENCE);
            }
        } finally {
            frontend.disposeNow();
        }

        assertThat(used).hasSize(8);
        assertThat(onOwnLoop).containsOnly(true);
    }

    @Test
    void aStaleConnectionCostsNeitherAnAttemptNorTheWorkersGoodName() {
        bench.start();

        until(() -> {
            assertThat(bench.serve(SHORT).attempts()).isEqualTo(1);
            stale.addAll(used);
            return staleUses.get() >= 10;
        });

        assertThat(bench.circuitIsOpen(decode)).isFalse();
    }

    @Test
    void aRequestThatKillsWorkersBeforeTheirFirstWordGetsNoThird() {
        var killed = new AtomicInteger();
        decode.onGenerate = request -> StubWorker.fails(WorkerError.Code.OVERLOADED);
        for (String id : List.of("e", "f", "g")) {
            var worker = new AtomicReference<StubWorker>();
            worker.set(bench.add(new StubWorker(
                    Role.DECODE,
                    id,
                    0,
                    server -> server.doOnConnection(connection -> {
                        if (connection instanceof HttpServerRequest request
                                && request.uri().equals(WorkerApi.GENERATE)) {
                            // So that not even the reply's headers leave.
                            worker.get().frozen = true;
                            killed.incrementAndGet();
                            CompletableFuture.runAsync(worker.get()::close);
                        }
                    }))));
        }
        bench.start();

        assertThat(Bench.failure(bench.generate(SHORT)).code()).isEqualTo("workers_died");
        assertThat(killed).hasValue(2);
    }

    @Test
    void cancellingAStreamClosesItsConnectionAndNoOther() {
        decode.answer = request -> Flux.<DecodeEvent>just(StubWorker.token('a')).concatWith(Flux.never());
        bench.start();
        Disposable first = bench.generate(SHORT).events().subscribe();
        until(() -> decode.openStreams.get() == 1);
        Disposable second = bench.generate(SHORT).events().subscribe();
        until(() -> decode.openStreams.get() == 2);

        first.dispose();

        assertThat(used.get(0).closeFuture().awaitUninterruptibly(PATIENCE.toMillis()))
                .isTrue();
        assertThat(used.get(1).isOpen()).isTrue();
        assertThat(decode.received(GenerateRequest.class)).hasSize(2);
        second.dispose();
    }
}
