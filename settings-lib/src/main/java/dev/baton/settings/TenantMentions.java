package dev.baton.settings;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Whether any setting looks like a tenant's, under a right name or not. Start-up passes over a wrong one, and a slip of the
 * indent must not leave a frontend open to all.
 */
@AutoConfiguration
public final class TenantMentions {
    /** Anything under the right heading, or a key under a heading that is near it. */
    private static final Pattern TENANT = Pattern.compile(
            "(?i)baton[._]api[._](tenants?[._\\[].+|.+\\.key)|(baton[._]|api\\.)?tenants?[._\\[].+[._]key");

    private final boolean any;

    TenantMentions(ConfigurableEnvironment environment) {
        any = environment.getPropertySources().stream()
                .flatMap(TenantMentions::names)
                .anyMatch(TENANT.asMatchPredicate());
    }

    /** Other programs' variables are none of ours. */
    private static Stream<String> names(PropertySource<?> source) {
        return source instanceof EnumerablePropertySource<?> listed
                ? Arrays.stream(listed.getPropertyNames())
                        .filter(name ->
                                !(source instanceof SystemEnvironmentPropertySource) || name.startsWith("BATON_"))
                : Stream.empty();
    }

    public boolean any() {
        return any;
    }
}
