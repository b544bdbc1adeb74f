package dev.baton.transfer.rdma;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.rdma.binding.DmaBufExporter;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Joins backends with no engine between them, so that a test can choose their verbs, and closes all afterwards. */
final class Rig implements AfterEachCallback {
    static final PeerInfo PEER =
            new PeerInfo(1, "node", new InetSocketAddress(InetAddress.getLoopbackAddress(), 2), 2, Map.of());

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Random random = new Random(1);

    record Buffer(Memory memory, Registration registration) {
        byte[] bytes() {
            var bytes = new byte[(int) memory.size()];
            HostMemory.view(memory.address(), bytes.length).get(bytes);
            return bytes;
        }
    }

    record Joined(Backend initiator, Backend target, Link link, Inbound inbound) implements AutoCloseable {
        CompletableFuture<Void> post(Direction direction, Buffer local, Buffer remote, Range... ranges) {
            var attachment = link.attach(remote.memory, remote.registration.key());
            return link.post(new Operation(
                    direction, local.memory, local.registration, remote.memory, attachment, List.of(ranges)));
        }

        @Override
        public void close() {
            link.close();
            inbound.close();
        }
    }

    /** From settings such as {@code DEVICES=rxe0}, without the prefix that all RDMA settings have. */
    static TransferConfig config(String... settings) {
        var environment = new HashMap<String, String>();
        for (String setting : settings) {
            environment.put("BATON_TRANSFER_RDMA_" + setting.split("=")[0], setting.split("=")[1]);
        }
        return TransferConfig.builder()
                .environment(environment)
                .peerTimeout(Duration.ofMinutes(1))
                .build();
    }

    static TransferException failureOf(ThrowingCallable action) {
        Throwable thrown = catchThrowable(action);
        assertThat(thrown).as("the failure").isNotNull();
        Throwable cause = thrown instanceof TransferException ? thrown : thrown.getCause();
        assertThat(cause).as("%s", thrown).isInstanceOf(TransferException.class);
        return (TransferException) cause;
    }

    /** Each backend counts its own read budget, as if it were a process. */
    Backend open(Verbs verbs, String... settings) {
        return open(verbs, DmaBufExporter.ofInstalledDrivers(), settings);
    }

    Backend open(Verbs verbs, DmaBufExporter exporter, String... settings) {
        return own(new RdmaBackend(config(settings), verbs, new ReadBudget(), exporter));
    }

    Joined join(Backend initiator, Backend target) {
        Link link = own(initiator.connect(PEER));
        Inbound inbound = own(target.accept(PEER, link.offer()));
        link.establish(inbound.answer());
        return new Joined(initiator, target, link, inbound);
    }

    /** Filled with random bytes. */
    Buffer buffer(Backend backend, int size, MemoryKind kind) {
        var bytes = new byte[size];
        random.nextBytes(bytes);
        long address = own(HostMemory.allocate(size)).address();
        HostMemory.view(address, size).put(bytes);
        var memory = new Memory(random.nextLong(), address, size, kind, 0);
        return new Buffer(memory, own(backend.register(memory)));
    }

    Buffer buffer(Backend backend, int size) {
        return buffer(backend, size, MemoryKind.HOST);
    }

    /** Moves a whole buffer as so many ranges, and checks what arrived. */
    void copy(Joined joined, Direction direction, int ranges, int rangeBytes) throws Exception {
        Buffer local = buffer(joined.initiator, ranges * rangeBytes);
        Buffer remote = buffer(joined.target, ranges * rangeBytes);
        byte[] sent = (direction == Direction.WRITE ? local : remote).bytes();
        var all = new Range[ranges];
        for (int i = 0; i < ranges; i++) {
            all[i] = new Range((long) i * rangeBytes, (long) i * rangeBytes, rangeBytes);
        }
        joined.post(direction, local, remote, all).get(120, SECONDS);
        assertThat(local.bytes()).isEqualTo(sent).isEqualTo(remote.bytes());
    }

    <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }
}
