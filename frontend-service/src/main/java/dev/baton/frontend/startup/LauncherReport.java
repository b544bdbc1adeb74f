package dev.baton.frontend.startup;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.Pairing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.json.JsonMapper;

/**
 * Tells {@code run-local.sh} that the cluster is healthy, in a file that the launcher names. Over HTTP it would need an
 * admin's key, which it may not have, and TLS, which bash cannot speak.
 *
 * <p>Each line is a word and a value: {@code scheme}, {@code model} with a JSON string, or {@code unpaired}.
 */
@Component
final class LauncherReport implements ApplicationListener<ApplicationReadyEvent> {
    private static final Logger log = LoggerFactory.getLogger(LauncherReport.class);
    private static final String FILE = "RUN_LOCAL_REPORT";
    private static final Duration POLL = Duration.ofMillis(100);

    private final Cluster cluster;
    private final ServerProperties server;

    LauncherReport(Cluster cluster, ServerProperties server) {
        this.cluster = cluster;
        this.server = server;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        String file = System.getenv(FILE);
        if (file != null) {
            Flux.interval(POLL, Schedulers.boundedElastic())
                    .filter(tick -> cluster.healthy())
                    .next()
                    .subscribe(tick -> write(file), error -> log.error("The launcher cannot be told", error));
        }
    }

    private List<String> lines() {
        var lines = new ArrayList<String>();
        lines.add("scheme " + (Ssl.isEnabled(server.getSsl()) ? "https" : "http"));
        cluster.models().stream()
                .filter(model -> !model.card().embeds())
                .forEach(model -> lines.add("model " + JsonMapper.shared().writeValueAsString(model.name())));
        Pairing.mismatches(cluster.ready())
                .forEach((worker, reason) -> lines.add("unpaired " + worker.id() + " is " + reason));
        return lines;
    }

    private void write(String file) {
        try {
            Files.move(Files.write(Path.of(file + ".part"), lines()), Path.of(file), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
