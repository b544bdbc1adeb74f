package dev.baton.transfer.wire;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An engine's address as text: {@code name:port}, {@code 192.0.2.1:port} or {@code [2001:db8::1]:port}. */
public record HostPort(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:([\\w.-]{1,253})|\\[([0-9a-fA-F:.]{2,45}(?:%[\\w.-]{1,32})?)]):([0-9]{1,5})");

    public static HostPort parse(String address) {
        Matcher parts = FORM.matcher(address);
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port > 65535) {
            throw new TransferException(
                    Kind.INVALID_CONFIG,
                    "'" + address.replaceAll("\\p{Cntrl}", " ") + "' is not a transfer address",
                    "Write HOST:PORT, with an IPv6 address in square brackets.");
        }
        return new HostPort(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    public static HostPort of(InetSocketAddress address) {
        return new HostPort(address.getHostString(), address.getPort());
    }

    @Override
    public String toString() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }
}
