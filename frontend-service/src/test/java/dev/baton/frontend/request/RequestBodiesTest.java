package dev.baton.frontend.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.error.ApiException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class RequestBodiesTest {
    @Test
    void theBufferThatPassesTheLimitIsReleased() {
        ByteBuf bytes = Unpooled.buffer().writeZero(11);

        StepVerifier.create(read(Flux.just(new NettyDataBufferFactory(ByteBufAllocator.DEFAULT).wrap(bytes))))
                .verifyErrorMatches(hasStatus(413));

        assertThat(bytes.refCnt()).isZero();
    }

    @Test
    void aBodyThatNeverArrivesIsGivenUp() {
        StepVerifier.withVirtualTime(() -> read(Flux.never()))
                .thenAwait(Limits.BODY_ARRIVAL)
                .verifyErrorMatches(hasStatus(408));
    }

    private static Mono<Field> read(Flux<DataBuffer> body) {
        return new RequestBodies(10, Schedulers.immediate())
                .read(MockServerHttpRequest.post("/").body(body), new MemoryBudget(1 << 20).open());
    }

    private static Predicate<Throwable> hasStatus(int status) {
        return failure -> failure instanceof ApiException refusal && refusal.status() == status;
    }
}
