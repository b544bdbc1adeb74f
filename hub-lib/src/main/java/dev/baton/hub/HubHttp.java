package dev.baton.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Requests to a model hub. It follows redirects itself, so that the token goes to the hub and nowhere else, and uses
 * {@link HttpURLConnection} because only that client can time out in the middle of a body.
 */
final class HubHttp {
    private static final String DEFAULT_ENDPOINT = "https://huggingface.co";
    private static final int CONNECT_MILLIS = 10_000;
    private static final int SILENCE_MILLIS = 120_000;
    private static final int MAX_REDIRECTS = 10;

    private final Map<String, String> environment;
    private final URI endpoint;
    private final ProgressBar progress;
    private boolean storedTokenRefused;

    HubHttp(Map<String, String> environment, ProgressBar progress) {
        this.environment = environment;
        this.progress = progress;
        String configured = variable("HF_ENDPOINT");
        this.endpoint =
                webAddress("HF_ENDPOINT", configured.isEmpty() ? DEFAULT_ENDPOINT : configured.replaceFirst("/+$", ""));
    }

    String host() {
        return endpoint.getHost();
    }

    URI address(String path) throws IOException {
        try {
            return URI.create(endpoint + new URI(null, null, path, null).toASCIIString());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    /**
     * A response with status 200 or, if the headers ask for a range, perhaps 206. {@link IOException} is worth another
     * try; {@link HubException} is the hub's refusal.
     */
    HttpURLConnection get(URI first, Map<String, String> headers) throws IOException {
        URI address = first;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            Optional<HubToken> token = tokenFor(address);
            HttpURLConnection response = send(address, headers, token);
            int status = response.getResponseCode();
            if (status == HttpURLConnection.HTTP_OK
                    || (status == HttpURLConnection.HTTP_PARTIAL && headers.containsKey("Range"))) {
                return response;
            }
            String location = response.getHeaderField("Location");
            Optional<Throttled> throttled = Throttled.of(status, response);
            response.disconnect();
            if (status / 100 == 3 && location != null) {
                address = follow(address, location);
            } else if (status == HttpURLConnection.HTTP_UNAUTHORIZED && token.isPresent() && token.get().stored) {
                // A login that expired long ago must not stand in the way of a public model.
                progress.note("%s refused the token in %s. Going on without it.".formatted(host(), token.get().source));
                storedTokenRefused = true;
            } else if (status / 100 == 4 && status != 408 && status != 429) {
                throw new HubException(
                        "%s answered %d for %s%s."
                                .formatted(
                                        address.getHost(),
                                        status,
                                        first.getPath(),
                                        token.map(sent -> ", asked with the token in " + sent.source)
                                                .orElse("")),
                        "Check the model's name. A private or gated model needs HF_TOKEN or `hf auth login`, of an account with access.");
            } else {
                throw throttled.isPresent() ? throttled.get() : new IOException("status " + status);
            }
        }
        throw new IOException("more than " + MAX_REDIRECTS + " redirects");
    }

    /** Looked for at each request: a cached model needs none, and a login may be renewed during a long download. */
    private Optional<HubToken> tokenFor(URI address) {
        boolean toHub = endpoint.getScheme().equals(address.getScheme())
                && Objects.equals(endpoint.getAuthority(), address.getAuthority());
        return toHub && !storedTokenRefused ? HubToken.find(this::variable) : Optional.empty();
    }

    static URI follow(URI from, String location) throws IOException {
        URI to;
        try {
            to = from.resolve(new URI(location));
        } catch (URISyntaxException e) {
            throw new IOException("a malformed redirect", e);
        }
        if (to.getHost() == null
                || !("https".equals(to.getScheme()) || from.getScheme().equals(to.getScheme()))) {
            throw new IOException("a redirect from " + from.getScheme() + " to " + to.getScheme());
        }
        return to;
    }

    private HttpURLConnection send(URI address, Map<String, String> headers, Optional<HubToken> token)
            throws IOException {
        Proxy proxy = proxy(address);
        var request = (HttpURLConnection)
                (proxy.type() == Proxy.Type.DIRECT
                        ? address.toURL().openConnection()
                        : address.toURL().openConnection(proxy));
        request.setInstanceFollowRedirects(false);
        request.setConnectTimeout(CONNECT_MILLIS);
        request.setReadTimeout(SILENCE_MILLIS);
        request.setRequestProperty("User-Agent", "baton");
        request.setRequestProperty("Accept", "*/*");
        headers.forEach(request::setRequestProperty);
        token.ifPresent(present -> request.setRequestProperty("Authorization", present.authorization()));
        return request;
    }

    /** The JVM does not read the variables that other tools take their proxy from. */
    private Proxy proxy(URI address) {
        String name = address.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
        String configured = variable(name);
        boolean exempt = Arrays.stream(variable("NO_PROXY").split("[,\\s]+"))
                .map(domain -> domain.replaceFirst("^\\*?\\.", ""))
                .anyMatch(domain -> domain.equals("*") || ("." + address.getHost()).endsWith("." + domain));
        if (configured.isEmpty() || exempt) {
            return Proxy.NO_PROXY;
        }
        URI proxy = webAddress(name, configured.contains("://") ? configured : "http://" + configured);
        return new Proxy(
                Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()));
    }

    private String variable(String name) {
        return environment
                .getOrDefault(name, environment.getOrDefault(name.toLowerCase(Locale.ROOT), ""))
                .strip();
    }

    private static URI webAddress(String variable, String value) {
        try {
            var address = new URI(value);
            if (address.getHost() == null || !value.matches("https?://.*")) {
                throw new URISyntaxException(value, "not HTTP");
            }
            return address;
        } catch (URISyntaxException e) {
            throw new HubException(variable + " is not a web address.", "Give it as https://HOST[:PORT].", e);
        }
    }
}
