package dev.baton.frontend.access;

import java.util.regex.Pattern;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;

/** What needs no key: the probes, and the files of the page, which asks for one itself. */
public final class OpenRoutes {
    /** Compared with the path as it was sent, so that no other spelling of a route can pass for one of these. */
    private static final Pattern PATHS = Pattern.compile(
            "/health|/actuator/health(/liveness|/readiness)?|/|/index\\.html|/favicon\\.ico|/page/[\\w-]+\\.\\w+");

    private OpenRoutes() {}

    public static boolean cover(ServerHttpRequest request) {
        return !request.getMethod().equals(HttpMethod.POST)
                && PATHS.matcher(request.getPath().value()).matches();
    }
}
