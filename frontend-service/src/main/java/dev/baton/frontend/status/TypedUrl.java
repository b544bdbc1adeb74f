package dev.baton.frontend.status;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a frontend's address as people type or paste it. */
final class TypedUrl {
    private static final int DEFAULT_PORT = 8000;
    private static final int MAX_PORT = 65535;

    /** Not {@code URI}'s grammar, which takes {@code host:8000} for a scheme, and refuses Compose's underscores. */
    private static final Pattern FORM = Pattern.compile("(?i)(?:(?<scheme>https?)://)?(?<host>[\\w.-]+|\\[[\\w:.%]+])"
            + "(?::(?<port>\\d{1,5}))?(?<path>/[\\w/.~%+-]*)?(?:[?#].*)?");

    private TypedUrl() {}

    /** What comes before {@code /v1}, a proxy's prefix included. A refusal leaves out the text, which may hold a key. */
    static String base(String typed) {
        Matcher url = FORM.matcher(typed.strip());
        if (!url.matches() || url.group("host").matches("\\d+|-.*") || !isPort(url)) {
            throw new StatusException(
                    Outcome.MISUSED,
                    "Give the frontend's URL, such as http://127.0.0.1:8000. A key goes in " + Frontend.KEY + ".");
        }
        String scheme = url.group("scheme");
        String port = url.group("port") != null ? ":" + url.group("port") : scheme == null ? ":" + DEFAULT_PORT : "";
        String prefix = Objects.requireNonNullElse(url.group("path"), "").replaceFirst("/*(/v1(/cluster)?)?/*$", "");
        return (scheme == null ? "http" : scheme.toLowerCase(Locale.ROOT)) + "://" + url.group("host") + port + prefix;
    }

    private static boolean isPort(Matcher url) {
        return url.group("port") == null || Integer.parseInt(url.group("port")) <= MAX_PORT;
    }
}
