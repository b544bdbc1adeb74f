package dev.baton.transfer.engine;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.BackendFactory;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides at start-up which backends an engine has. Unchanged after its constructor. */
final class Backends implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backends.class);

    private final BackendContext context;
    private final Map<Transport, BackendFactory> factories;
    private final Map<Transport, Backend> open = new LinkedHashMap<>();
    private final Map<Transport, String> unusable = new EnumMap<>(Transport.class);
    private final List<Transport> order;
    private boolean rdmaFellBack;

    Backends(BackendContext context, Map<Transport, BackendFactory> factories) {
        this.context = context;
        this.factories = factories;
        try {
            for (Transport transport : context.config().transports()) {
                if (context.config().auto()) {
                    tryOpen(transport);
                } else {
                    createBackend(transport);
                }
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        order = List.copyOf(open.keySet());
        open.forEach(
                (transport, backend) -> LOG.info("Transport {}: {}", transport, String.join("; ", backend.describe())));
    }

    /** Opens one backend, and turns every way in which that can fail into one typed error. */
    static Backend openOne(Transport transport, Map<Transport, BackendFactory> factories, BackendContext context) {
        BackendFactory factory = factories.get(transport);
        if (factory == null) {
            throw new TransferException(Kind.UNAVAILABLE, "This build has no such backend", "Choose another.");
        }
        try {
            return factory.open(context);
        } catch (RuntimeException | LinkageError e) {
            throw TransferException.from(e, Kind.UNAVAILABLE);
        }
    }

    /** In order of preference. */
    List<Transport> order() {
        return order;
    }

    @Nullable
    Backend find(Transport transport) {
        return open.get(transport);
    }

    Backend get(Transport transport) {
        Backend backend = open.get(transport);
        if (backend == null) {
            throw new TransferException(Kind.NO_ROUTE, "Transport " + transport + " is not open, only " + order);
        }
        return backend;
    }

    /** Why {@code auto} could not open each of the others. */
    Map<Transport, String> unusable() {
        return unusable;
    }

    boolean rdmaFellBack() {
        return rdmaFellBack;
    }

    /** The RDMA port to advertise, when handshakes arrive at {@code port}. */
    int rdmaPort(int port) {
        if (rdmaFellBack) {
            return TransferConfig.RDMA_SENTINEL_PORT;
        }
        return open.containsKey(Transport.RDMA) ? port : 0;
    }

    Map<Transport, byte[]> advertisements() {
        var advertisements = new EnumMap<Transport, byte[]>(Transport.class);
        open.forEach((transport, backend) -> advertisements.put(transport, backend.advertisement()));
        return advertisements;
    }

    @Override
    public void close() {
        open.values().forEach(Backend::close);
    }

    private void createBackend(Transport transport) {
        TransferException failure = tryOpen(transport);
        if (transport == Transport.RDMA) {
            pairWithXgmi(failure);
        } else if (failure != null) {
            throw unavailable(transport, failure.reason(), failure.remedy(), failure);
        }
    }

    /** With the opt-in, XGMI joins a working RDMA backend or stands in for a missing one. */
    private void pairWithXgmi(@Nullable TransferException noRdma) {
        boolean optedIn = context.config().xgmiFallback();
        TransferException noXgmi = optedIn ? tryOpen(Transport.XGMI) : null;
        if (noRdma == null) {
            return;
        }
        if (!optedIn) {
            String optIn = "To use XGMI between the GPUs of one node instead, set MORI_DISABLE_AUTO_XGMI=0"
                    + " or BATON_TRANSFER_XGMI_FALLBACK=true.";
            throw unavailable(Transport.RDMA, noRdma.reason(), (noRdma.remedy() + " " + optIn).strip(), noRdma);
        }
        if (noXgmi != null) {
            String reason =
                    noRdma.reason() + "; and the XGMI fallback found no usable GPU peer access: " + noXgmi.reason();
            throw unavailable(Transport.RDMA, reason, (noRdma.remedy() + " " + noXgmi.remedy()).strip(), noXgmi);
        }
        rdmaFellBack = true;
        LOG.warn(
                "RDMA is unusable ({}), so transfers fall back to XGMI, which reaches only this node;"
                        + " advertising RDMA port {} as a sentinel",
                noRdma.reason(),
                TransferConfig.RDMA_SENTINEL_PORT);
    }

    /** Null when the backend is open, now or from before. */
    private @Nullable TransferException tryOpen(Transport transport) {
        try {
            open.computeIfAbsent(transport, missing -> openOne(missing, factories, context));
            return null;
        } catch (TransferException e) {
            if (e.kind() == Kind.INVALID_CONFIG) {
                throw e;
            }
            unusable.put(transport, e.reason());
            return e;
        }
    }

    private static TransferException unavailable(Transport transport, String reason, String remedy, Throwable cause) {
        return new TransferException(
                Kind.UNAVAILABLE, "Transport " + transport + " cannot be used: " + reason, remedy, cause);
    }
}
