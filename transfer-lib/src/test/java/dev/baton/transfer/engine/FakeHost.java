package dev.baton.transfer.engine;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.spi.BackendFactory;
import dev.baton.transfer.tcp.TcpBackend;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A machine with real TCP and the given transports as fakes. The others are unusable, whatever this machine has. */
public final class FakeHost implements AutoCloseable {
    public final SimpleMeterRegistry meters = new SimpleMeterRegistry();

    private final String node;
    private final Map<Transport, FakeBackend> fakes = new EnumMap<>(Transport.class);
    private final List<TransferEngine> engines = new ArrayList<>();

    public FakeHost(String node, Transport... hardware) {
        this.node = node;
        for (Transport transport : hardware) {
            fakes.put(transport, new FakeBackend(transport, node));
        }
    }

    public FakeBackend backend(Transport transport) {
        return fakes.get(transport);
    }

    public TransferEngine open(String transport) {
        return open(transport, config -> config);
    }

    public TransferEngine open(String transport, UnaryOperator<TransferConfig.Builder> settings) {
        var factories = new EnumMap<Transport, BackendFactory>(Transport.class);
        for (Transport each : Transport.values()) {
            factories.put(each, context -> each == Transport.TCP ? new TcpBackend(context) : openFake(each));
        }
        TransferConfig.Builder config = TransferConfig.builder()
                .transport(transport)
                .environment(Map.of())
                .meters(meters)
                .peerTimeout(Waits.CEILING);
        var engine = new TransferEngine(settings.apply(config).build(), factories, node);
        engines.add(engine);
        return engine;
    }

    public double fallbacks(String cause) {
        return meters.get("baton.transfer.fallbacks")
                .tag("cause", cause)
                .counter()
                .count();
    }

    @Override
    public void close() {
        engines.forEach(TransferEngine::close);
    }

    private FakeBackend openFake(Transport transport) {
        FakeBackend fake = fakes.get(transport);
        if (fake == null) {
            throw new TransferException(
                    Kind.UNAVAILABLE, "no " + transport + " hardware", "Fit some " + transport + ".");
        }
        fake.opens.incrementAndGet();
        return fake;
    }
}
