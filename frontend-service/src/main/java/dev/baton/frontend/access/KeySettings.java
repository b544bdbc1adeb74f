package dev.baton.frontend.access;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Who may call. {@link Keyring} checks these, since Spring's account of a failure here would print the keys. */
@ConfigurationProperties("baton.api")
record KeySettings(
        @DefaultValue List<String> keys, @DefaultValue Map<String, Entry> tenants) {
    /** One tenant. A null limit is none. */
    record Entry(
            @DefaultValue("") String key,
            @DefaultValue("false") boolean admin,
            @DefaultValue("0") int priority,
            @Nullable Integer requestsPerMinute,
            @Nullable Long tokensPerMinute,
            @Nullable Integer maxConcurrent) {
        @Override
        public String toString() {
            return "Entry[without the key]";
        }
    }

    @Override
    public String toString() {
        return "KeySettings[without the keys]";
    }
}
