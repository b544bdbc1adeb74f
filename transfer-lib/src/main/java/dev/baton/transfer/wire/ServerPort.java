package dev.baton.transfer.wire;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;

/** A bound port, and the address under which peers know it. */
public record ServerPort(ServerSocketChannel socket, HostPort advertised) {
    private static final int BACKLOG = 256;

    /** Binds a port. Tests stand in for the kernel's choice of an ephemeral one. */
    interface Binder {
        ServerPort bind() throws IOException;
    }

    public static ServerPort bind(TransferConfig config) {
        try {
            InetAddress address = InetAddress.getByName(config.bindAddress());
            if (!address.isLoopbackAddress() && config.token().isBlank()) {
                throw new TransferException(
                        Kind.INVALID_CONFIG,
                        "Binding " + config.bindAddress() + " would open this process's memory to the network",
                        "Set BATON_CLUSTER_TOKEN, or bind a loopback address.");
            }
            String host = advertisedHost(config, address);
            return avoidingSentinel(() -> bind(new InetSocketAddress(address, config.port()), host));
        } catch (IOException | UnsupportedOperationException e) {
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    "Cannot listen on " + new HostPort(config.bindAddress(), config.port()) + ": " + e.getMessage(),
                    "Choose another transfer port or bind address.",
                    e);
        }
    }

    /** Holds the sentinel port while binding again, so that the kernel must choose another. */
    static ServerPort avoidingSentinel(Binder binder) throws IOException {
        ServerPort first = binder.bind();
        if (first.advertised().port() != TransferConfig.RDMA_SENTINEL_PORT) {
            return first;
        }
        try {
            return binder.bind();
        } finally {
            Sockets.close(first.socket());
        }
    }

    private static ServerPort bind(InetSocketAddress address, String host) throws IOException {
        ServerSocketChannel socket = ServerSocketChannel.open(
                address.getAddress() instanceof Inet6Address
                        ? StandardProtocolFamily.INET6
                        : StandardProtocolFamily.INET);
        try {
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, BACKLOG);
            return new ServerPort(socket, new HostPort(host, socket.socket().getLocalPort()));
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private static String advertisedHost(TransferConfig config, InetAddress bound) throws IOException {
        String host = config.advertisedAddress().strip();
        if (host.isEmpty()) {
            host = bound.isAnyLocalAddress() ? ownAddress(bound) : config.bindAddress();
        }
        try {
            return HostPort.parse(new HostPort(host, 2).toString()).host();
        } catch (TransferException e) {
            throw new TransferException(
                    Kind.INVALID_CONFIG,
                    "Cannot advertise '" + host + "'",
                    "Give a DNS name or an IP address, without a port.",
                    e);
        }
    }

    /** The first routable address, by interface index and of the wildcard's family if possible; else loopback. */
    private static String ownAddress(InetAddress wildcard) throws IOException {
        var interfaces = Collections.list(NetworkInterface.getNetworkInterfaces());
        interfaces.sort(Comparator.comparingInt(NetworkInterface::getIndex));
        var addresses = new ArrayList<InetAddress>();
        for (NetworkInterface candidate : interfaces) {
            if (candidate.isUp()) {
                candidate.inetAddresses().forEach(addresses::add);
            }
        }
        InetAddress chosen = addresses.stream()
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .filter(address -> wildcard instanceof Inet6Address || !(address instanceof Inet6Address))
                .min(Comparator.comparing(address -> address.getClass() != wildcard.getClass()))
                .orElse(InetAddress.getLoopbackAddress());
        // A scope names one of our interfaces, which means nothing to a peer.
        return chosen.getHostAddress().replaceFirst("%.*", "");
    }
}
