package dev.baton.system.stack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** Relays a worker's ports from a second loopback address, and keeps every byte that passes, in either direction. */
public final class Wiretap implements AutoCloseable {
    public static final String ADDRESS = "127.0.0.2";

    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private final List<ByteArrayOutputStream> flows = new CopyOnWriteArrayList<>();
    private final AtomicLong untilChange = new AtomicLong(-1);

    /** The worker must advertise {@link #ADDRESS}. */
    public void relay(Service worker) {
        listen(worker.port(), false);
        listen(worker.transferPort(), true);
    }

    public static String url(Service worker) {
        return "http://" + ADDRESS + ":" + worker.port();
    }

    /** Flips a bit of what next goes to a transfer port, after this many bytes. */
    public void changeByteAfter(long count) {
        untilChange.set(count);
    }

    /** One character for each byte. */
    public String capture() {
        return flows.stream().map(flow -> flow.toString(ISO_8859_1)).collect(Collectors.joining());
    }

    private void listen(int port, boolean transfers) {
        try {
            var server = new ServerSocket(port, 50, InetAddress.getAllByName(ADDRESS)[0]);
            sockets.add(server);
            inBackground(() -> {
                while (true) {
                    Socket caller = server.accept();
                    sockets.add(caller);
                    inBackground(() -> connect(caller, port, transfers));
                }
            });
        } catch (BindException e) {
            Suite.require(false, ADDRESS + " cannot be bound: " + e.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void connect(Socket caller, int port, boolean transfers) throws IOException {
        try (caller;
                var worker = new Socket(InetAddress.getLoopbackAddress(), port)) {
            inBackground(() -> copy(caller, worker, transfers));
            copy(worker, caller, false);
        }
    }

    private void copy(Socket from, Socket to, boolean changeable) throws IOException {
        var flow = new ByteArrayOutputStream();
        flows.add(flow);
        byte[] bytes = new byte[64 << 10];
        try (to) {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
                long at = changeable ? untilChange.getAndAdd(-count) : -1;
                if (at >= 0 && at < count) {
                    bytes[(int) at] ^= 1;
                }
                flow.write(bytes, 0, count);
                to.getOutputStream().write(bytes, 0, count);
            }
        }
    }

    private interface Io {
        void run() throws IOException;
    }

    private static void inBackground(Io work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // Each of these threads ends with its socket.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
    }
}
