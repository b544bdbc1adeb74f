package dev.baton.transfer.contract;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** One peer process for a whole suite, and a fresh local engine for each test, which must leave no memory behind. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ContractFixture {
    protected final BlockingQueue<byte[]> notifications = new LinkedBlockingQueue<>();
    protected PeerProcess remote;
    protected String address;
    protected TransferEngine engine;
    protected Peer peer;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private long mappedBefore;

    protected abstract Transport transport();

    /** The place for {@code Suite.require}, and for building a stand-in. */
    protected void prepare() throws Exception {}

    protected MemoryKind memoryKind() {
        return transport().isGpuPeerCopy() ? MemoryKind.GPU : MemoryKind.HOST;
    }

    /** Added to the environment of the local engine's {@link TransferConfig}; native code does not see it. */
    protected Map<String, String> environment() {
        return Map.of();
    }

    /** Added to the peer process's real environment. */
    protected Map<String, String> peerEnvironment() {
        return environment();
    }

    protected List<String> peerJvmOptions() {
        return List.of();
    }

    /** For the test that waits one out. A live peer must never be silent for this long. */
    protected Duration shortPeerTimeout() {
        return Duration.ofSeconds(4);
    }

    protected final TransferConfig.Builder config() {
        var environment = new HashMap<>(System.getenv());
        environment.putAll(environment());
        return TransferConfig.builder()
                .transport(transport().toString())
                .environment(environment)
                .token(PeerProcess.TOKEN)
                .peerTimeout(Waits.CEILING);
    }

    protected final PeerProcess startPeer(int port) {
        return new PeerProcess(transport().toString(), port, peerEnvironment(), peerJvmOptions());
    }

    protected final <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    protected final Region allocate(TransferEngine owner, int size) {
        return closeLater(memoryKind() == MemoryKind.GPU ? owner.allocateGpu(0, size) : owner.allocate(size));
    }

    protected final Region regionOf(byte[] contents) {
        Region region = allocate(engine, contents.length);
        Bytes.put(region, contents);
        return region;
    }

    @BeforeAll
    final void startRemote() throws Exception {
        prepare();
        remote = startPeer(0);
        address = remote.listen();
    }

    @BeforeEach
    final void connect() {
        mappedBefore = HostMemory.mappedBytes();
        notifications.clear();
        engine = closeLater(TransferEngine.open(config().build()));
        peer = result(engine.connect(address, notifications::add));
    }

    @AfterEach
    final void closeEverything() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        eventually().untilAsserted(() -> assertThat(HostMemory.mappedBytes()).isLessThanOrEqualTo(mappedBefore));
    }

    @AfterAll
    final void stopRemote() {
        if (remote != null) {
            remote.close();
        }
    }
}
