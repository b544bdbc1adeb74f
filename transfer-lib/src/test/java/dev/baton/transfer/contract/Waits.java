package dev.baton.transfer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.Reservation;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting, with a ceiling that an emulated or overloaded machine still meets. */
public final class Waits {
    public static final Duration CEILING = Duration.ofSeconds(90);

    private Waits() {}

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(CEILING)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5));
    }

    public static <T> T result(CompletableFuture<T> future) {
        return future.copy().orTimeout(CEILING.toSeconds(), TimeUnit.SECONDS).join();
    }

    public static TransferException failure(CompletableFuture<?> future) {
        Throwable error = result(future.handle((value, thrown) -> thrown));
        assertThat(error).as("the future's failure").isInstanceOf(TransferException.class);
        return (TransferException) error;
    }

    /** Waits for credit, then sends the bytes under a header that holds their number. */
    public static CompletableFuture<Transport> send(BlockChannel channel, int number, byte[] bytes) {
        Reservation reservation = eventually().until(() -> channel.tryReserve(bytes.length), Objects::nonNull);
        reservation.buffers().forEach(buffer -> buffer.put(bytes));
        return reservation.send(
                ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
    }
}
