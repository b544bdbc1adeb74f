package dev.baton.settings;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.PropertySources;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Keeps a map's keys as the user wrote them. Spring would drop the slash of {@code baton.models.Qwen/Qwen2.5-7B.engine}
 * and cut the key at its dot, unless it stood in brackets. So such keys are put in brackets.
 */
public final class MapKeys {
    private static final Pattern PLAIN_KEY = Pattern.compile("[\\w-]+|\\[.*");

    /** Each has three groups: what comes before the key, the key, and what follows it. */
    private final List<Pattern> patterns;

    public MapKeys(Catalogue catalogue) {
        patterns = catalogue.settings().stream()
                .map(setting -> setting.name().split("\\." + Setting.MAP_KEY + "(?=\\.)"))
                .filter(parts -> parts.length == 2)
                .map(parts -> Pattern.compile(
                        "(?i)(%s)\\.(.+?)(%s(?:[.\\[].*)?)".formatted(relaxed(parts[0]), relaxed(parts[1]))))
                .toList();
    }

    /** The keys that these sources use. */
    Stream<String> in(PropertySources sources) {
        return sources.stream()
                .flatMap(MapKeys::names)
                .flatMap(name -> match(name).stream())
                .map(match -> match.group(2));
    }

    public void bracket(MutablePropertySources sources) {
        for (PropertySource<?> source : sources) {
            if (names(source).anyMatch(name -> !bracketed(name).equals(name))) {
                sources.replace(source.getName(), rewritten(source));
            }
        }
    }

    private PropertySource<?> rewritten(PropertySource<?> source) {
        if (source instanceof CommandLinePropertySource) {
            return new SimpleCommandLinePropertySource(
                    source.getName(),
                    names(source)
                            .map(name -> "--" + bracketed(name) + "=" + source.getProperty(name))
                            .toArray(String[]::new));
        }
        var values = new LinkedHashMap<String, Object>();
        names(source)
                .forEach(name -> values.put(
                        bracketed(name),
                        OriginTrackedValue.of(
                                requireNonNull(source.getProperty(name)), OriginLookup.getOrigin(source, name))));
        return new OriginTrackedMapPropertySource(source.getName(), values);
    }

    String bracketed(String name) {
        return match(name)
                .filter(match -> !PLAIN_KEY.matcher(match.group(2)).matches())
                .map(match -> match.group(1) + "[" + match.group(2) + "]" + match.group(3))
                .orElse(name);
    }

    /** With the shortest key, since the end of one setting's name may be another's. */
    private Optional<Matcher> match(String name) {
        return patterns.stream()
                .map(pattern -> pattern.matcher(name))
                .filter(Matcher::matches)
                .min(Comparator.comparingInt(match -> match.group(2).length()));
    }

    /** A variable's name has no room for such keys. */
    private static Stream<String> names(PropertySource<?> source) {
        return source instanceof EnumerablePropertySource<?> listed
                        && !(source instanceof SystemEnvironmentPropertySource)
                ? Arrays.stream(listed.getPropertyNames())
                : Stream.empty();
    }

    private static String relaxed(String name) {
        return name.replace(".", "\\.").replace("-", "[_-]?");
    }
}
