package dev.baton.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A hub with the one repository {@code acme/model}, on loopback. Like the real one, it sends files from another host. */
public final class FakeHub implements AutoCloseable {
    public record Request(
            String path, @Nullable String range, @Nullable String authorization) {}

    public record Refusal(int status, Map<String, String> headers) {}

    public final Map<String, byte[]> files = new TreeMap<>();
    public final List<Request> hubRequests = new CopyOnWriteArrayList<>();
    public final List<Request> fileRequests = new CopyOnWriteArrayList<>();
    /** Each answers one request, in place of the list of files or of a file. */
    public final Queue<Refusal> listRefusals = new ConcurrentLinkedQueue<>();

    public final Queue<Refusal> fileRefusals = new ConcurrentLinkedQueue<>();
    /** What its clients get as their variables. */
    public final Map<String, String> environment = new HashMap<>();
    /** The seconds that its clients would have slept. */
    public final List<Long> pauses = new CopyOnWriteArrayList<>();

    /** The most that its clients are to ask for at once. */
    public volatile long rangeBytes = 256 << 20;

    public volatile long extraListedBytes;
    public volatile int rangeShift;
    public volatile int bytesPerResponse = Integer.MAX_VALUE;
    public volatile int responsesLeft = Integer.MAX_VALUE;
    public volatile boolean honoursRanges = true;
    public volatile boolean damages;

    private final HttpServer hub = listen();
    private final HttpServer storage = listen();

    public FakeHub() {
        environment.putAll(Map.of("HF_ENDPOINT", endpoint() + "/", "HF_TOKEN", "secret"));
        hub.createContext("/api/models/acme/model/tree/main", this::list);
        hub.createContext("/acme/model/resolve/main/", exchange -> {
            hubRequests.add(request(exchange));
            exchange.getResponseHeaders()
                    .add("Location", address(storage) + exchange.getRequestURI().getRawPath());
            send(exchange, 302, new byte[0]);
        });
        storage.createContext("/", this::serve);
    }

    private static HttpServer listen() {
        try {
            HttpServer server =
                    HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
            server.start();
            return server;
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public String endpoint() {
        return address(hub);
    }

    /** For its clients to call in place of {@link Thread#sleep(long)}. */
    public void sleep(long millis) {
        pauses.add(millis / 1000);
    }

    private static String address(HttpServer server) {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Two files to a page. */
    private void list(HttpExchange exchange) throws IOException {
        hubRequests.add(request(exchange));
        if (refuse(exchange, listRefusals)) {
            return;
        }
        String query = exchange.getRequestURI().getQuery();
        int first = query.startsWith("from=") ? Integer.parseInt(query.substring(5)) : 0;
        if (first + 2 < files.size()) {
            exchange.getResponseHeaders()
                    .add(
                            "Link",
                            "<%s%s?from=%d>; rel=\"next\""
                                    .formatted(
                                            endpoint(), exchange.getRequestURI().getPath(), first + 2));
        }
        send(
                exchange,
                200,
                JsonMapper.shared()
                        .writeValueAsBytes(files.keySet().stream()
                                .skip(first)
                                .limit(2)
                                .map(this::entry)
                                .toList()));
    }

    private Map<String, Object> entry(String path) {
        byte[] content = content(path);
        var entry = new HashMap<String, Object>(
                Map.of("type", "file", "path", path, "size", content.length + extraListedBytes));
        entry.put("oid", hash("SHA-1", "blob " + content.length + "\0", content));
        if (!path.endsWith(".json")) {
            entry.put("lfs", Map.of("oid", hash("SHA-256", "", content)));
        }
        return entry;
    }

    private byte[] content(String path) {
        return Objects.requireNonNull(files.get(path), path);
    }

    public static String hash(String algorithm, String prefix, byte[] content) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(prefix.getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        Request request = request(exchange);
        fileRequests.add(request);
        if (refuse(exchange, fileRefusals)) {
            return;
        }
        if (fileRequests.size() > responsesLeft) {
            send(exchange, 503, new byte[0]);
            return;
        }
        byte[] content =
                content(request.path().replace("/acme/model/resolve/main/", "")).clone();
        if (damages) {
            content[0]++;
        }
        int from = 0;
        int to = content.length;
        if (honoursRanges) {
            Matcher range = Pattern.compile("bytes=(\\d+)-(\\d+)").matcher(String.valueOf(request.range()));
            if (!range.matches()) {
                // As the real storage answers for a very large file.
                send(exchange, 400, new byte[0]);
                return;
            }
            from = Math.max(0, Integer.parseInt(range.group(1)) + rangeShift);
            to = Math.min(to, Integer.parseInt(range.group(2)) + 1);
            exchange.getResponseHeaders().add("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + content.length);
        }
        send(
                exchange,
                honoursRanges ? 206 : 200,
                Arrays.copyOfRange(content, from, from + Math.min(bytesPerResponse, to - from)));
    }

    private static boolean refuse(HttpExchange exchange, Queue<Refusal> refusals) throws IOException {
        Refusal refusal = refusals.poll();
        if (refusal == null) {
            return false;
        }
        refusal.headers().forEach(exchange.getResponseHeaders()::add);
        send(exchange, refusal.status(), new byte[0]);
        return true;
    }

    private static Request request(HttpExchange exchange) {
        return new Request(
                exchange.getRequestURI().getPath(),
                exchange.getRequestHeaders().getFirst("Range"),
                exchange.getRequestHeaders().getFirst("Authorization"));
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        hub.stop(0);
        storage.stop(0);
    }
}
