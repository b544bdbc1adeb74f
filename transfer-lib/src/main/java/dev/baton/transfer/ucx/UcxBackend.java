package dev.baton.transfer.ucx;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import dev.baton.transfer.ucx.binding.UcpContext;
import dev.baton.transfer.ucx.binding.UcpWorker;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves host memory as UCX active messages. Its own put and get would do without the target's thread, but where UCX
 * emulates them, as over TCP, they write to whatever address a peer names.
 */
public final class UcxBackend implements Backend {
    private static final Logger LOG = LoggerFactory.getLogger(UcxBackend.class);

    private final TransferConfig config;
    private final Map<String, String> settings;
    private final RegionTable regions;
    private final Duration timeout;
    private final List<String> description;

    private UcxBackend(Map<String, String> settings, BackendContext engine) {
        this.settings = settings;
        config = engine.config();
        regions = engine.regions();
        timeout = engine.config().peerTimeout();
        try (var context = new UcpContext(settings)) {
            description = List.of(
                    "UCX " + context.version(),
                    "available: " + String.join(", ", context.resources()) + hiddenNics(),
                    "chosen within this node: " + String.join(", ", connectToSelf()));
        }
    }

    public static Backend open(BackendContext engine) {
        Map<String, String> settings =
                settings(engine.config(), isLoopback(engine.config().bindAddress()));
        try {
            return new UcxBackend(settings, engine);
        } catch (TransferException failure) {
            if (failure.kind() == Kind.UNAVAILABLE) {
                throw failure;
            }
            String shown = settings.entrySet().stream()
                    .map(setting -> "UCX_" + setting.getKey() + "=" + setting.getValue())
                    .collect(Collectors.joining(" "));
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    failure.reason() + (shown.isEmpty() ? "" : " (with " + shown + ")"),
                    "Check the UCX_ variables against what ucx_info -d lists. UCX_LOG_LEVEL=info says more.",
                    failure);
        }
    }

    @Override
    public List<String> describe() {
        return description;
    }

    @Override
    public boolean canHandle(Route route) {
        return route.hostOnly() && route.peer().offers(Transport.UCX);
    }

    /** Where a NIC needs memory pinned, UCX does so on first use and keeps it in its own cache. */
    @Override
    public Registration register(Memory memory) {
        return Registration.NONE;
    }

    @Override
    public Link connect(PeerInfo peer) {
        return new UcxLink(
                new UcpWorker(settingsFor(peer)),
                timeout,
                lanes -> LOG.info("UCX reaches {} over {}", peer.address(), String.join(", ", lanes)));
    }

    @Override
    public Inbound accept(PeerInfo peer, byte[] offer) {
        return new UcxInbound(new UcpWorker(settings), regions, offer);
    }

    @Override
    public void close() {}

    /** An engine that only dials keeps the default bind address, and still needs a NIC for a peer on another host. */
    Map<String, String> settingsFor(PeerInfo peer) {
        return peer.address().getAddress().isLoopbackAddress() ? settings : settings(config, false);
    }

    private String hiddenNics() {
        return settings.equals(settings(config, false))
                ? ""
                : " (bound to loopback; UCX_NET_DEVICES=all shows the NICs)";
    }

    private List<String> connectToSelf() {
        var chosen = new ArrayList<String>();
        try (var link = new UcxLink(new UcpWorker(settings), timeout, chosen::addAll);
                var inbound = new UcxInbound(new UcpWorker(settings), regions, link.offer())) {
            link.establish(inbound.answer());
        }
        return chosen;
    }

    /** The two that decide where UCX listens. It reads all others from the process's environment itself. */
    private static Map<String, String> settings(TransferConfig config, boolean loopbackOnly) {
        var settings = new TreeMap<String, String>();
        if (loopbackOnly) {
            settings.put("NET_DEVICES", "lo");
        }
        for (String name : List.of("TLS", "NET_DEVICES")) {
            config.variable("UCX_" + name).ifPresent(value -> settings.put(name, value));
        }
        return settings;
    }

    private static boolean isLoopback(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException unknown) {
            throw new TransferException(Kind.INVALID_CONFIG, "The bind address " + host + " is unknown", "", unknown);
        }
    }
}
