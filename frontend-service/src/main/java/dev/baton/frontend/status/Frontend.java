package dev.baton.frontend.status;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks a frontend how it is. It uses {@code HttpURLConnection}, which loads TLS only for an HTTPS URL. */
final class Frontend {
    static final String KEY = "BATON_API_KEY";

    /** As for curl and OpenSSL. */
    private static final String AUTHORITIES = "SSL_CERT_FILE";

    private static final int MAX_REPLY_BYTES = 16 << 20;

    private final String base;
    private final String key;
    private final String authorities;

    private record Reply(int status, byte[] body) {}

    Frontend(String base, Map<String, String> environment) {
        this.base = base;
        key = environment.getOrDefault(KEY, "").strip();
        authorities = environment.getOrDefault(AUTHORITIES, "");
        if (!key.matches("\\p{Graph}*")) {
            throw new StatusException(Outcome.MISUSED, KEY + " must hold one key: printable ASCII without spaces.");
        }
    }

    boolean serves() {
        return get("/health").status() == HttpURLConnection.HTTP_OK;
    }

    List<JsonNode> workers() {
        Reply reply = get("/v1/cluster");
        return switch (reply.status()) {
            case HttpURLConnection.HTTP_OK -> parse(reply.body());
            case HttpURLConnection.HTTP_UNAUTHORIZED ->
                throw unknown(
                        key.isEmpty()
                                ? "wants a key. Put an admin's in " + KEY + "."
                                : "does not accept the key in " + KEY + ".");
            case HttpURLConnection.HTTP_FORBIDDEN ->
                throw unknown("shows its workers only to admins. Put an admin's key in " + KEY + ".");
            case HttpURLConnection.HTTP_NOT_FOUND -> throw notBaton();
            default -> throw unknown("answered /v1/cluster with status " + reply.status() + ".");
        };
    }

    private List<JsonNode> parse(byte[] body) {
        try {
            JsonNode workers = JsonMapper.shared().readTree(body).path("workers");
            if (!workers.isArray()) {
                throw notBaton();
            }
            return workers.valueStream().toList();
        } catch (JacksonException e) {
            throw notBaton();
        }
    }

    private Reply get(String path) {
        try {
            var connection = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
            if (connection instanceof HttpsURLConnection secure && !authorities.isEmpty()) {
                secure.setSSLSocketFactory(trusting());
            }
            // The key goes only where the user sent it.
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Accept", "application/json");
            if (!key.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + key);
            }
            connect(connection);
            return read(connection);
        } catch (SSLException e) {
            throw unknown(
                    e.getCause() instanceof CertificateException
                            ? "has a certificate that is not trusted: %s. %s names an authority's PEM file."
                                    .formatted(e.getMessage(), AUTHORITIES)
                            : "does not speak TLS: %s. Try http://.".formatted(e.getMessage()));
        } catch (IOException | IllegalArgumentException e) {
            String hint = base.startsWith("http:") ? " If it uses TLS, begin the URL with https://." : "";
            throw unknown("gave no answer: " + e.getMessage() + "." + hint);
        }
    }

    private void connect(HttpURLConnection connection) throws IOException {
        try {
            connection.connect();
        } catch (UnknownHostException e) {
            throw unknown("cannot be reached: its host has no address.");
        } catch (SocketException e) {
            String hint = e instanceof ConnectException
                    ? " A frontend listens only on loopback unless server.address is set."
                    : "";
            throw unknown("cannot be reached: " + e.getMessage() + "." + hint);
        }
    }

    private Reply read(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        String location = connection.getHeaderField("Location");
        if (status / 100 == 3 && location != null) {
            throw unknown("redirects to " + location + ". Give that URL if you trust it.");
        }
        if (status != HttpURLConnection.HTTP_OK) {
            return new Reply(status, new byte[0]);
        }
        try (InputStream body = connection.getInputStream()) {
            return new Reply(status, body.readNBytes(MAX_REPLY_BYTES));
        }
    }

    private SSLSocketFactory trusting() {
        try (InputStream file = new FileInputStream(authorities)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(file)) {
                store.setCertificateEntry(Integer.toString(store.size()), certificate);
            }
            if (store.size() == 0) {
                throw new CertificateException("it is empty");
            }
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException e) {
            throw new StatusException(
                    Outcome.MISUSED, AUTHORITIES + " names no file of certificates: " + e.getMessage());
        }
    }

    private StatusException notBaton() {
        return unknown("is not a Baton frontend: /v1/cluster lists no workers there.");
    }

    StatusException unknown(String problem) {
        return new StatusException(Outcome.UNKNOWN, base + " " + problem);
    }
}
