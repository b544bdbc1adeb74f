package dev.baton.system.stack;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** HTTP to one service. A body that is not already a string is written as JSON. */
public final class Client {
    public static final JsonMapper JSON = new JsonMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final HttpClient http;
    private final String url;
    private final List<String> headers;

    /** A whole reply. */
    public record Reply(int status, HttpHeaders headers, String text) {
        /** Fails unless the status is 200. */
        public JsonNode ok() {
            if (status != 200) {
                throw new AssertionError("Status " + status + ": " + text);
            }
            return json();
        }

        public JsonNode json() {
            return JSON.readTree(text);
        }
    }

    /** The headers are names and values in turn. */
    public Client(String url, String... headers) {
        this(HTTP, url, List.of(headers));
    }

    private Client(HttpClient http, String url, List<String> headers) {
        this.http = http;
        this.url = url;
        this.headers = headers;
    }

    /** HTTPS to a loopback port, trusting the CA in that file alone. */
    public static Client overTls(int port, Path authority) {
        var stores = new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate(authority.toString()));
        HttpClient http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(SslBundle.of(stores).createSslContext())
                .build();
        return new Client(http, "https://127.0.0.1:" + port, List.of());
    }

    public Certificate serverCertificate() throws SSLPeerUnverifiedException {
        return send(request("/health").build(), HttpResponse.BodyHandlers.discarding())
                .sslSession()
                .orElseThrow()
                .getPeerCertificates()[0];
    }

    public Reply get(String path) {
        return whole(request(path).build());
    }

    public Reply post(String path, Object body) {
        return whole(posting(path, body));
    }

    /** Returns once the reply has begun. Fails unless its status is 200. */
    public Lines stream(String path, Object body) {
        HttpResponse<InputStream> response = send(posting(path, body), HttpResponse.BodyHandlers.ofInputStream());
        var lines = new Lines(response.body());
        if (response.statusCode() != 200) {
            throw new AssertionError("Status " + response.statusCode() + ": " + lines.rest());
        }
        return lines;
    }

    /** False too when nothing listens. */
    public boolean answers(String path, int status) {
        try {
            return get(path).status() == status;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    /** The sum of the Prometheus series of this name whose labels contain all the given texts. */
    public double metric(String name, String... labels) {
        return get("/actuator/prometheus")
                .text()
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> List.of(labels).stream().allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private HttpRequest posting(String path, Object body) {
        return request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        body instanceof String text ? text : JSON.writeValueAsString(body)))
                .build();
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).timeout(Service.PATIENCE);
        return headers.isEmpty() ? request : request.headers(headers.toArray(String[]::new));
    }

    private Reply whole(HttpRequest request) {
        HttpResponse<String> response = send(request, HttpResponse.BodyHandlers.ofString());
        return new Reply(response.statusCode(), response.headers(), response.body());
    }

    private <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        try {
            return http.send(request, handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
