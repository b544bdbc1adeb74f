package dev.baton.settings.reload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Watches the settings files, and gives each edit to the {@link Reloadable} beans. It polls, since the file system's events
 * miss a replaced link, which is how Kubernetes updates a mounted Secret.
 */
@AutoConfiguration
@ConditionalOnBean(Reloadable.class)
final class Reloader implements ApplicationListener<ApplicationReadyEvent>, DisposableBean {
    private static final Logger log = LoggerFactory.getLogger(Reloader.class);
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private final List<Reloadable> beans;
    private final Snapshot atStart;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        var thread = new Thread(task, "settings");
        thread.setDaemon(true);
        return thread;
    });

    private Snapshot applied;
    private Map<Path, Stamp> judged;
    private Map<Path, Stamp> lastSeen;

    /** @param modified null for a file that is not there */
    private record Stamp(
            @Nullable FileTime modified,
            long size,
            @Nullable Object identity) {
        static Stamp of(Path file) {
            try {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                return new Stamp(attributes.lastModifiedTime(), attributes.size(), attributes.fileKey());
            } catch (IOException e) {
                return new Stamp(null, 0, null);
            }
        }
    }

    Reloader(List<Reloadable> beans, ConfigurableEnvironment environment) {
        this.beans = beans;
        atStart = new Snapshot(environment);
        applied = atStart;
        judged = stamps(atStart.files());
        lastSeen = judged;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It catches its own failures.
    public void onApplicationEvent(ApplicationReadyEvent event) {
        if (!judged.isEmpty()) {
            // The files were read before they were stamped, and start-up takes seconds.
            timer.execute(() -> judge(false));
            timer.scheduleWithFixedDelay(this::poll, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    @Override
    public void destroy() {
        timer.shutdownNow();
    }

    /** A file is read only once it has stood still for an interval, so that half of a save is not taken for an edit. */
    private void poll() {
        Map<Path, Stamp> now = stamps(judged.keySet());
        if (now.equals(lastSeen) && !now.equals(judged)) {
            judged = now;
            judge(true);
        }
        lastSeen = now;
    }

    private void judge(boolean touched) {
        try {
            Snapshot edited = atStart.reread();
            if (touched) {
                judged.forEach(Reloader::checkNotEmpty);
            }
            if (touched || !edited.changedSince(applied).isEmpty()) {
                apply(edited);
            }
        } catch (RuntimeException e) {
            log.error("The settings stay as they were, since the edit is refused. {}", Problems.describe(e));
        }
    }

    private void apply(Snapshot edited) {
        checkNames(edited);
        beans.stream().map(bean -> bean.prepare(edited)).toList().forEach(Runnable::run);
        applied = edited;
        var watched = new HashMap<>(stamps(edited.files()));
        // One that has gone is still watched, in case it comes back.
        watched.putAll(judged);
        judged = watched;
        log.info("The settings were reloaded");
        List<String> changed = edited.changedSince(atStart);
        warn(
                "The command line or the environment overrides these changes",
                changed.stream().filter(edited::isOverridden));
        warn("These changes take effect only after a restart", changed.stream().filter(name -> !isFollowed(name)));
    }

    private static void warn(String problem, Stream<String> names) {
        String listed = names.collect(Collectors.joining(", "));
        if (!listed.isEmpty()) {
            log.warn("{}: {}", problem, listed);
        }
    }

    /** Start-up passes over a misspelt name. Here that would drop all the keys or workers under a misspelt heading. */
    private void checkNames(Snapshot edited) {
        Set<String> known =
                applied.unknown().stream().map(Reloader::withoutLine).collect(Collectors.toSet());
        edited.unknown().stream()
                .filter(warning -> !known.contains(withoutLine(warning)))
                .findFirst()
                .ifPresent(warning -> {
                    throw new IllegalArgumentException(warning.replace(" is ignored.", "."));
                });
    }

    private boolean isFollowed(String name) {
        var given = ConfigurationPropertyName.adapt(name, '.');
        return beans.stream()
                .flatMap(bean -> bean.follows().stream())
                .map(ConfigurationPropertyName::of)
                .anyMatch(followed -> followed.equals(given) || followed.isAncestorOf(given));
    }

    private static String withoutLine(String warning) {
        return warning.replaceFirst(" at line \\d+", "");
    }

    /** A save to a full disk leaves an empty file. */
    private static void checkNotEmpty(Path file, Stamp stamp) {
        if (stamp.modified() != null && stamp.size() == 0) {
            throw new IllegalArgumentException(file + " is empty");
        }
    }

    private static Map<Path, Stamp> stamps(Set<Path> files) {
        return files.stream().collect(Collectors.toMap(file -> file, Stamp::of));
    }
}
