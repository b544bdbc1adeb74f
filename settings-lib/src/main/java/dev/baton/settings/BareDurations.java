package dev.baton.settings;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Warns of a time without a unit that is read as milliseconds, where the user probably meant seconds. */
final class BareDurations {
    private static final Pattern SECONDS_OR_MINUTES = Pattern.compile("\\d+[sm]");

    /** Spares start-up a close look at other programs' variables. */
    private static final Pattern PREFIXED = Pattern.compile("(?i)(baton|server|spring)[._].+");

    /** Zero is the same in every unit. */
    private static final Pattern BARE = Pattern.compile("[1-9]\\d*");

    private final List<Setting> settings;

    BareDurations(Catalogue catalogue) {
        // The timeouts that only workers have read a bare number as seconds.
        settings = catalogue.settings().stream()
                .filter(setting -> setting.roles().contains("frontend")
                        && setting.defaultValue() != null
                        && SECONDS_OR_MINUTES.matcher(setting.defaultValue()).matches())
                .toList();
    }

    List<String> warnings(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .flatMap(source -> source instanceof EnumerablePropertySource<?> listed
                        ? Arrays.stream(listed.getPropertyNames())
                                .filter(PREFIXED.asMatchPredicate())
                                .flatMap(name -> warning(name, listed, environment))
                        : Stream.empty())
                .toList();
    }

    private Stream<String> warning(
            String name, EnumerablePropertySource<?> source, ConfigurableEnvironment environment) {
        if (settings.stream().noneMatch(new GivenName(name, source instanceof SystemEnvironmentPropertySource)::sets)) {
            return Stream.empty();
        }
        String value = environment.resolvePlaceholders(String.valueOf(source.getProperty(name)));
        return BARE.matcher(value).matches()
                ? Stream.of("%s %s has no unit, so it is read as %s ms. For seconds, write %3$ss."
                        .formatted(name, UnknownSettings.place(name, source), value))
                : Stream.empty();
    }
}
