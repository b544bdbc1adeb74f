package dev.baton.transfer.ucx;

import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.ucx.binding.Progress;
import dev.baton.transfer.ucx.binding.UcpWorker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressLoopTest {
    @ParameterizedTest
    @CsvSource({
        "rc_verbs/mlx5_0:1, false, 1000",
        "rc_verbs/mlx5_0:1, true, 10",
        "srd/rdmap0s6:1, false, 1",
        "srd/rdmap0s6:1, true, 1"
    })
    void aWorkerSleepsLongOnlyWhereEveryTransportCanWakeIt(String nic, boolean waiting, int millis) {
        var worker = new QuietWorker(List.of("tcp/eth0", nic, "sysv/memory"), waiting, new CompletableFuture<>());

        ProgressLoop loop = ProgressLoop.start(worker, new NothingToSend());

        try (loop) {
            assertThat(result(worker.firstSleep())).isEqualTo(millis);
        }
    }

    private record QuietWorker(List<String> resources, boolean hasRequests, CompletableFuture<Integer> firstSleep)
            implements Progress {
        @Override
        public boolean progress() {
            return false;
        }

        @Override
        public boolean sleep(int timeoutMillis) {
            firstSleep.complete(timeoutMillis);
            LockSupport.parkNanos(1_000_000);
            return true;
        }

        @Override
        public void wake() {}

        @Override
        public void close() {}
    }

    private static final class NothingToSend implements ProgressLoop.Side {
        @Override
        public boolean step() {
            return false;
        }

        @Override
        public void receive(long[] header, UcpWorker.Payload payload) {}

        @Override
        public void ended(TransferException reason) {}
    }
}
