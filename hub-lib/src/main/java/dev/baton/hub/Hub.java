package dev.baton.hub;

import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A model hub and the cache that its files go to. Processes that start together may share the cache.
 *
 * @param environment the variables that give the hub's address, the user's token and a proxy
 * @param sleeper waits between tries
 * @param rangeBytes the most that one request asks for
 */
public record Hub(Path cache, Map<String, String> environment, ProgressBar progress, Sleeper sleeper, long rangeBytes) {
    /** {@code OWNER/REPO}. Neither part starts with a dot, so the name is safe as a path in the cache. */
    public static final Pattern REPOSITORY = Pattern.compile("\\w[\\w.-]*/\\w[\\w.-]*");

    /**
     * The hub's storage refuses to send a very large file in one piece. Each range costs one of the 3,000 requests that
     * the hub allows in five minutes, which at this size lasts for 2.6 GB/s.
     */
    public static final long RANGE_BYTES = 256 << 20;

    @FunctionalInterface
    public interface Sleeper {
        void sleep(long millis) throws InterruptedException;
    }

    /** Uses {@link CacheFolder}, {@code HF_ENDPOINT} and the user's token. */
    public static Hub fromEnvironment(ProgressBar progress) {
        return new Hub(CacheFolder.path(), System.getenv(), progress, Thread::sleep, RANGE_BYTES);
    }

    /**
     * Makes no request yet.
     *
     * @param name matches {@link #REPOSITORY}
     * @param alternative a sentence that tells the user how to do without the network
     */
    public CachedRepository repository(String name, String alternative) {
        var remote = new HubRepository(
                name, new HubHttp(environment, progress), new Retries(progress, sleeper, alternative));
        return new CachedRepository(
                remote,
                new Downloader(remote, rangeBytes, progress),
                cache.resolve("models").resolve(name));
    }

    /** Without the variables, which hold the token. */
    @Override
    public String toString() {
        return "Hub[" + cache + "]";
    }
}
