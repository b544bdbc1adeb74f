package dev.baton.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A server's answer that means "later": status 429, or any failure with a time to come back. */
final class Throttled extends IOException {
    private static final long serialVersionUID = 1;
    private static final int TOO_MANY_REQUESTS = 429;

    /** An item of {@code RateLimit}, such as {@code "api";r=0;t=55}: no request is left for the next 55 seconds. */
    private static final Pattern USED_UP = Pattern.compile("(?=.*;\\s*r=0\\b).*;\\s*t=(\\d+)");

    /** Any longer number might overflow, and is past every limit anyway. */
    private static final int MAX_DIGITS = 12;

    /** How long the server asks us to stay away; zero if it does not say. */
    final Duration delay;

    private Throttled(int status, Duration delay) {
        super("status " + status);
        this.delay = delay;
    }

    static Optional<Throttled> of(int status, HttpURLConnection response) {
        return Stream.concat(retryAfter(response).stream(), rateLimits(response))
                .max(Comparator.naturalOrder())
                .or(() -> status == TOO_MANY_REQUESTS ? Optional.of(Duration.ZERO) : Optional.empty())
                .map(delay -> new Throttled(status, delay));
    }

    /** Seconds, or a date. That is by the server's clock, which ours need not agree with. */
    private static Optional<Duration> retryAfter(HttpURLConnection response) {
        String value = Objects.toString(response.getHeaderField("Retry-After"), "");
        if (value.matches("\\d+")) {
            return Optional.of(seconds(value));
        }
        long until = response.getHeaderFieldDate("Retry-After", 0);
        long now = response.getHeaderFieldDate("Date", System.currentTimeMillis());
        return until == 0 ? Optional.empty() : Optional.of(Duration.ofMillis(Math.max(0, until - now)));
    }

    /** The hub sends this header with every answer, so only a quota that is used up is a reason to wait. */
    private static Stream<Duration> rateLimits(HttpURLConnection response) {
        return response.getHeaderFields().entrySet().stream()
                .filter(header -> "RateLimit".equalsIgnoreCase(header.getKey()))
                .flatMap(header -> header.getValue().stream())
                .flatMap(items -> Arrays.stream(items.split(",")))
                .map(USED_UP::matcher)
                .filter(Matcher::lookingAt)
                .map(item -> seconds(item.group(1)));
    }

    private static Duration seconds(String digits) {
        return Duration.ofSeconds(Long.parseLong(digits.substring(0, Math.min(digits.length(), MAX_DIGITS))));
    }
}
