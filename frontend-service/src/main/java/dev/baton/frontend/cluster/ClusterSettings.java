package dev.baton.frontend.cluster;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Where the workers are, and how long to wait for one. docs/settings.md explains each setting. */
@ConfigurationProperties("baton")
public record ClusterSettings(
        @DefaultValue("") String clusterToken,
        @DefaultValue Discovery discovery,
        @DefaultValue Routing routing) {

    public ClusterSettings {
        clusterToken = clusterToken.strip();
    }

    @Override
    public String toString() {
        return "ClusterSettings[" + discovery + ", " + routing + "]";
    }

    /** The settings under {@code baton.discovery}. */
    public record Discovery(
            @DefaultValue List<String> urls,
            @DefaultValue List<String> dns,
            @DefaultValue("1") int minWorkers,
            @DefaultValue("1s") Duration interval) {
        /** Polls renew leases, which workers end after 15 s. */
        private static final Duration MAX_INTERVAL = Duration.ofSeconds(5);

        public Discovery {
            urls = urls.stream().filter(url -> !url.isBlank()).toList();
            dns = dns.stream().filter(name -> !name.isBlank()).toList();
            urls.forEach(Discovery::parseUrl);
            dns.forEach(Discovery::parseName);
            if (interval.toMillis() < 1 || interval.compareTo(MAX_INTERVAL) > 0) {
                throw new IllegalArgumentException("baton.discovery.interval must be from 1ms to 5s");
            }
        }

        static String parseUrl(String url) {
            return Addresses.url(url, "baton.discovery.urls");
        }

        static URI parseName(String name) {
            return Addresses.name(name, "baton.discovery.dns");
        }
    }

    /** Those settings under {@code baton.routing} that are not about one request's route. */
    public record Routing(
            @DefaultValue("false") boolean strictModelNames,
            @DefaultValue("") String defaultModel,
            @DefaultValue("5s") Duration silenceTimeout) {
        public Routing {
            defaultModel = defaultModel.strip();
            if (silenceTimeout.toMillis() < 100) {
                throw new IllegalArgumentException("baton.routing.silence-timeout must be at least 100ms");
            }
        }
    }
}
