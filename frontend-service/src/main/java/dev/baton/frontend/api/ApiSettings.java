package dev.baton.frontend.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings of the OpenAI routes.
 *
 * @param chatTemplate a Jinja file that replaces every model's own template
 * @param keepAlive how long a stream may be silent before it carries a comment
 */
@ConfigurationProperties("baton.api")
record ApiSettings(
        @Nullable String chatTemplate,
        @DefaultValue("4MB") DataSize maxBodySize,
        @DefaultValue("5s") Duration keepAlive) {

    ApiSettings {
        if (maxBodySize.toKilobytes() < 1 || maxBodySize.toMegabytes() > 1024) {
            throw new IllegalArgumentException("baton.api.max-body-size must be from 1KB to 1GB");
        }
        if (keepAlive.toMillis() < 10) {
            throw new IllegalArgumentException("baton.api.keep-alive must be 10ms or more, such as 5s");
        }
    }
}
