package dev.baton.frontend.cluster;

import java.net.URI;
import java.net.URISyntaxException;

/** Reads the addresses of workers. A bad one is an {@link IllegalArgumentException} that names its setting. */
final class Addresses {
    private Addresses() {}

    /** A base URL. */
    static String url(String text, String setting) {
        String problem = setting + " wants entries like http://host:port, not '" + text + "'";
        URI uri = parse(text.strip(), problem);
        if (!"http".equals(uri.getScheme()) && !"https".equals(uri.getScheme())) {
            throw new IllegalArgumentException(problem);
        }
        return uri.toString().replaceAll("/+$", "");
    }

    /** That of another engine's worker. People copy the one that they give an OpenAI client, so its {@code /v1} is dropped. */
    static String engineUrl(String text, String setting) {
        String url = url(text, setting);
        return URI.create(url).getPath().endsWith("/v1") ? url.replaceFirst("/v1$", "") : url;
    }

    /** A DNS name with a port. */
    static URI name(String text, String setting) {
        String problem = setting + " wants entries like host:port, not '" + text + "'";
        URI uri = parse("http://" + text.strip(), problem);
        if (uri.getPort() < 1 || !uri.getPath().isEmpty()) {
            throw new IllegalArgumentException(problem);
        }
        return uri;
    }

    private static URI parse(String text, String problem) {
        URI uri;
        try {
            uri = new URI(text);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(problem + ": " + e.getReason());
        }
        if (uri.getHost() == null || uri.getPort() > 65_535 || uri.getUserInfo() != null) {
            throw new IllegalArgumentException(problem);
        }
        return uri;
    }
}
