package dev.baton.settings.server;

import java.nio.file.Path;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Encryption between the services, which either setting turns on. docs/encryption.md explains it. */
@ConfigurationProperties("baton.tls")
public record TlsSettings(
        @DefaultValue("") String directory,
        @DefaultValue("") String bundle) {
    private static final String DIRECTORY_BUNDLE = "baton-tls-directory";

    public TlsSettings {
        directory = directory.strip();
        bundle = bundle.strip();
        if (!directory.isEmpty() && !bundle.isEmpty()) {
            throw new IllegalArgumentException("Give baton.tls.directory or baton.tls.bundle, not both");
        }
    }

    /** The SSL bundle to use, or null while encryption is off. */
    public @Nullable String bundleName() {
        if (!directory.isEmpty()) {
            return DIRECTORY_BUNDLE;
        }
        return bundle.isEmpty() ? null : bundle;
    }

    Path folder() {
        // No shell expands a ~ in a settings file.
        String home = Matcher.quoteReplacement(System.getProperty("user.home"));
        return Path.of(directory.replaceFirst("^~(?=/|$)", home)).toAbsolutePath();
    }
}
