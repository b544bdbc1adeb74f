package dev.baton.transfer.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.engine.Connection;
import dev.baton.transfer.engine.Listener;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransferToolTest {
    private static final String QUICK_BENCH = "bench --transport tcp --seconds 0.05 --working-set 1M --timeout 90 ";

    private final StringWriter output = new StringWriter();

    @Test
    void probeListsEveryBackend() {
        assertThat(run("probe")).isZero();

        assertThat(output.toString())
                .containsPattern("(?m)^tcp +usable$")
                .containsPattern("(?s)xgmi .*cuda-ipc .*shm .*rdma .*ucx ");
    }

    @Test
    void benchPrintsAVerifiedRowForEachSizeAndBatchAgainstASecondProcess() {
        assertThat(run(QUICK_BENCH + "--sizes 5000,64K --batches 1,128"))
                .as("%s", output)
                .isZero();

        assertThat(output.toString().lines().skip(1))
                .map(row -> row.replaceAll(" +[0-9]+\\.[0-9]+", "").replaceAll(" +", " "))
                .containsExactly(
                        "tcp 5000 1 verified", "tcp 5000 128 verified", "tcp 64K 1 verified", "tcp 64K 128 verified");
    }

    @ParameterizedTest
    @CsvSource({"false, 0, verified", "true, 1, The bytes differ"})
    void benchReadsFromAListenerAndNoticesWrongBytes(boolean tamper, int status, String expected) {
        String token = System.getenv().getOrDefault("BATON_CLUSTER_TOKEN", "");
        try (TransferEngine engine = TransferEngine.open(
                        TransferConfig.builder().transport("tcp").token(token).build());
                Listener listener = engine.listen(target(engine, tamper))) {
            assertThat(run(QUICK_BENCH + "--sizes 4K --batches 4 --read --connect " + listener.address()))
                    .isEqualTo(status);
        }

        assertThat(output.toString()).contains(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "bench --sizes 4X, 2, is not a size",
        "bench --batches 0, 2, --batches are 1 to",
        "bench --sizes 64G --batches 2, 2, A batch is at most 64G",
        "bench --transport pigeon, 1, is not a transport",
        "bench --transport tcp --connect nowhere, 1, is not a transfer address"
    })
    void badOptionsAreNamedWithoutAStackTrace(String arguments, int status, String message) {
        assertThat(run(arguments)).isEqualTo(status);

        assertThat(output.toString()).contains(message).doesNotContain("\tat ");
    }

    /** A tampering target reports a checksum that its region does not have. */
    private static BiConsumer<Connection, byte[]> target(TransferEngine engine, boolean tamper) {
        var honest = new BenchTarget(engine, 0);
        return (from, message) -> {
            if (tamper && new WireReader(message).getEnum(BenchTarget.Request.class) == BenchTarget.Request.CHECKSUM) {
                from.sendNotification(new WireWriter()
                        .putText("")
                        .putBytes(new byte[Long.BYTES])
                        .toBytes());
            } else {
                honest.accept(from, message);
            }
        };
    }

    private int run(String arguments) {
        var writer = new PrintWriter(output, true);
        return TransferTool.commandLine().setOut(writer).setErr(writer).execute(arguments.split(" "));
    }
}
