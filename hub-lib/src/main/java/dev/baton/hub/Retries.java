package dev.baton.hub;

import java.io.IOException;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Decides how long to wait after a request failed, and when to give up. Every new byte starts both limits afresh. */
final class Retries {
    /** Three of the hub's five-minute windows, and half of what the deployments allow a worker for starting. */
    private static final Duration MAX_THROTTLED = Duration.ofMinutes(15);

    /** Failures other than {@link Throttled}. */
    private static final int MAX_FAILURES = 5;

    private static final long MAX_BACKOFF_SECONDS = 60;

    /** Servers count in whole seconds, and may round down. */
    private static final long ROUNDING_SECONDS = 1;

    @FunctionalInterface
    interface Attempt<T> {
        T run() throws IOException;
    }

    private final ProgressBar progress;
    private final Hub.Sleeper sleeper;
    private final String alternative;

    Retries(ProgressBar progress, Hub.Sleeper sleeper, String alternative) {
        this.progress = progress;
        this.sleeper = sleeper;
        this.alternative = alternative;
    }

    /**
     * Repeats the attempt while it throws {@link IOException}. Giving up is an {@link HubException}.
     *
     * @param task begins the messages, as in "Downloading x from y"
     * @param received the bytes so far
     */
    <T> T run(String task, LongSupplier received, Attempt<T> attempt) {
        int failures = 0;
        long throttledSeconds = 0;
        long backoff = 1;
        while (true) {
            long before = received.getAsLong();
            try {
                return attempt.run();
            } catch (IOException e) {
                if (received.getAsLong() > before) {
                    failures = 0;
                    throttledSeconds = 0;
                    backoff = 1;
                }
                long seconds = backoff;
                backoff = Math.min(2 * backoff, MAX_BACKOFF_SECONDS);
                if (e instanceof Throttled throttled) {
                    seconds = Math.max(seconds, throttled.delay.toSeconds() + ROUNDING_SECONDS);
                    throttledSeconds += seconds;
                    if (throttledSeconds > MAX_THROTTLED.toSeconds()) {
                        throw new HubException(
                                "%s is throttled (%s), and waiting %d s more would pass the limit of %d minutes."
                                        .formatted(task, e.getMessage(), seconds, MAX_THROTTLED.toMinutes()),
                                "Start again later; the download will resume. The hub allows more requests with a token.",
                                e);
                    }
                    pause("%s is throttled (%s).".formatted(task, e.getMessage()), seconds);
                } else if (++failures < MAX_FAILURES) {
                    pause("%s failed: %s.".formatted(task, e), seconds);
                } else {
                    throw new HubException(
                            "%s failed: %s.".formatted(task, e),
                            "Check the network and start again; the download will resume. " + alternative,
                            e);
                }
            }
        }
    }

    private void pause(String reason, long seconds) {
        progress.note("%s Trying again in %d s.".formatted(reason, seconds));
        try {
            sleeper.sleep(Duration.ofSeconds(seconds).toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new HubException("The download was interrupted.", "Start again; it will resume.", e);
        }
    }
}
