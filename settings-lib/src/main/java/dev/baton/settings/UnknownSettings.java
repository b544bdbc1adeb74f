package dev.baton.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySources;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Finds the names under {@code baton.} that no role reads, and words a warning for each. It never quotes a value. */
public final class UnknownSettings {
    private static final Pattern OURS = Pattern.compile("(?is)[^a-z0-9]*baton([^a-z0-9].*)?");

    /** What Kubernetes gives every pod for a Service such as {@code baton-tcp}, but for {@code BATON_TCP_PORT}. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_(HOST|PORT(_.+)?)|PORT_\\d+_(TCP|UDP|SCTP)(_(PROTO|PORT|ADDR))?)");

    private static final String LEFT_OUT = "...";

    private final List<Setting> settings;
    private final List<String> variables;
    private final MapKeys mapKeys;

    public UnknownSettings(Catalogue catalogue) {
        settings = catalogue.settings().stream()
                .filter(setting -> OURS.matcher(setting.name()).matches())
                .toList();
        variables = catalogue.variables();
        mapKeys = new MapKeys(catalogue);
    }

    public List<String> warnings(PropertySources sources) {
        // A variable may have a key of several words, if another source has told Spring of that key.
        Set<String> keyed = mapKeys.in(sources)
                .map(key -> key.replace('-', '_').toUpperCase(Locale.ROOT))
                .flatMap(key ->
                        settings.stream().map(setting -> setting.variable().replace("_NAME_", "_" + key + "_")))
                .collect(Collectors.toSet());
        return sources.stream()
                .flatMap(source ->
                        source instanceof EnumerablePropertySource<?> listed ? warnings(listed, keyed) : Stream.empty())
                .distinct()
                .toList();
    }

    private Stream<String> warnings(EnumerablePropertySource<?> source, Set<String> keyedVariables) {
        return Arrays.stream(source.getPropertyNames())
                .filter(name -> !keyedVariables.contains(name))
                .filter(name -> OURS.matcher(name).matches() ? !isKnown(name, source) : lacksOurPrefix(name, source))
                .map(name -> warning(name, source));
    }

    /** As when a YAML heading has lost its indent. Other sources hold other programs' names. */
    private boolean lacksOurPrefix(String name, EnumerablePropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource && isKnown("baton." + name, source);
    }

    private boolean isKnown(String name, EnumerablePropertySource<?> source) {
        boolean variable = source instanceof SystemEnvironmentPropertySource;
        if (variable && (variables.contains(name) || isServiceLink(name, source))) {
            return true;
        }
        var given = new GivenName(name, variable);
        // YAML makes an empty value of a heading whose settings are all commented out.
        return settings.stream()
                .anyMatch(setting ->
                        given.sets(setting) || (given.isAbove(setting) && "".equals(source.getProperty(name))));
    }

    private static boolean isServiceLink(String name, EnumerablePropertySource<?> environment) {
        return SERVICE_LINK.matcher(name).matches()
                || (name.endsWith("_PORT") && environment.containsProperty(name.replaceFirst("PORT$", "SERVICE_HOST")));
    }

    private String warning(String name, EnumerablePropertySource<?> source) {
        String shown = withoutValue(name);
        Setting setting = NearestName.among(settings, shown);
        String nearest = source instanceof SystemEnvironmentPropertySource
                ? variables.stream()
                        .reduce(setting.variable(), (best, variable) -> NearestName.nearer(best, variable, shown))
                : setting.name();
        String hint = nearest.contains("_NAME_") ? " In a variable, NAME has only letters and digits." : "";
        return "Unknown setting %s %s is ignored. Did you mean %s?%s"
                .formatted(shown, place(name, source), nearest, hint);
    }

    /** A slip can make a value part of the name, as in {@code -Dbaton.model:M} or {@code keys: {SECRET: alice}}. */
    private String withoutValue(String name) {
        for (Setting setting : settings) {
            String spelling = setting.name().replaceAll("[.-]", "[._-]?").replace(Setting.MAP_KEY, "[^._]+");
            var beyond = Pattern.compile("(?is)(" + spelling + ").+").matcher(name);
            if (setting.secret() && beyond.matches()) {
                return beyond.group(1) + LEFT_OUT;
            }
        }
        return name.replaceFirst("(?s)(?<=\\w)([\\w.\\[\\]-]*)[^\\w.\\[\\]-].*", "$1" + LEFT_OUT);
    }

    static String place(String name, EnumerablePropertySource<?> source) {
        if (source instanceof SystemEnvironmentPropertySource) {
            return "in the environment";
        }
        if (source instanceof CommandLinePropertySource) {
            return "on the command line";
        }
        if (source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)) {
            return "among the JVM's -D flags";
        }
        if (OriginLookup.getOrigin(source, name) instanceof TextResourceOrigin origin
                && origin.getResource() != null
                && origin.getLocation() != null) {
            return "at line %d of %s"
                    .formatted(
                            origin.getLocation().getLine() + 1,
                            origin.getResource().getFilename());
        }
        return "in " + source.getName();
    }
}
