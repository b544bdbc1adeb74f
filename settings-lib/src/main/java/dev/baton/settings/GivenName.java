package dev.baton.settings;

import static java.util.Objects.requireNonNull;
import static org.springframework.core.env.StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A name as the user spelt it. Spring's rules for spelling are not copied here: the name goes alone into a property
 * source of its own kind, which is then asked for a setting in the way that the binder would ask.
 */
final class GivenName {
    /** As in {@code urls[0]}, {@code URLS_0} and {@code URLS_0_}. */
    private static final Pattern LIST_INDEX = Pattern.compile("(\\d+)[\\]_]?$");

    private final String text;
    private final IterableConfigurationPropertySource source;
    private final ConfigurationPropertyName name;

    GivenName(String text, boolean variable) {
        this.text = text;
        Map<String, Object> alone = Map.of(text, "");
        source = (IterableConfigurationPropertySource) requireNonNull(ConfigurationPropertySource.from(
                variable
                        ? new SystemEnvironmentPropertySource(SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, alone)
                        : new MapPropertySource("alone", alone)));
        name = source.stream().findFirst().orElse(ConfigurationPropertyName.EMPTY);
    }

    /** Whether Spring would bind this name's value to the setting, or to an element of it. */
    boolean sets(Setting setting) {
        Matcher index = LIST_INDEX.matcher(text);
        boolean element = setting.list() && index.find();
        return withMapKeys(setting.name())
                .filter(wanted -> has(wanted) || (element && has(wanted.append("[" + index.group(1) + "]"))))
                .isPresent();
    }

    /** As {@code baton.engine} is above {@code baton.engine.threads}. */
    boolean isAbove(Setting setting) {
        String[] elements = setting.name().split("\\.", -1);
        int depth = name.getNumberOfElements();
        return depth < elements.length
                && withMapKeys(String.join(".", Arrays.copyOf(elements, depth)))
                        .filter(heading -> heading.getNumberOfElements() == depth && heading.equals(name))
                        .isPresent();
    }

    private boolean has(ConfigurationPropertyName wanted) {
        return source.getConfigurationProperty(wanted) != null;
    }

    /** The pattern with this name's own keys in it. A key at the end may have dots; any other is one element. */
    private Optional<ConfigurationPropertyName> withMapKeys(String pattern) {
        ConfigurationPropertyName wanted = ConfigurationPropertyName.EMPTY;
        String[] elements = pattern.split("\\.");
        for (int i = 0; i < elements.length; i++) {
            if (!elements[i].equals(Setting.MAP_KEY)) {
                wanted = wanted.append(elements[i]);
            } else if (wanted.isAncestorOf(name)) {
                wanted = i == elements.length - 1 ? name : name.chop(i + 1);
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(wanted);
    }
}
