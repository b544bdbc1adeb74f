package dev.baton.settings;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Spring's reader of YAML, with a secret kept as it was typed, {@code ~/} expanded, and errors that quote no line. */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class YamlFiles extends YamlPropertySourceLoader {
    @Override
    public List<PropertySource<?>> load(String name, Resource file) throws IOException {
        try {
            List<PropertySource<?>> documents = super.load(name, file);
            if (isBuiltIn(name)) {
                return documents;
            }
            Map<TextResourceOrigin.Location, String> scalars = scalars(file);
            return documents.stream()
                    .<PropertySource<?>>map(document -> asMeant((OriginTrackedMapPropertySource) document, scalars))
                    .toList();
        } catch (YAMLException e) {
            throw refusal(file, e);
        }
    }

    /** Whether a source of this name is one of the service's own files. Spring wraps their resources, so the type does not tell. */
    public static boolean isBuiltIn(String sourceName) {
        return sourceName.contains("class path resource");
    }

    static String expandHome(String path) {
        return path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
    }

    private static PropertySource<?> asMeant(
            OriginTrackedMapPropertySource document, Map<TextResourceOrigin.Location, String> scalars) {
        Catalogue catalogue = Catalogue.load();
        List<Setting> settings = catalogue.settings();
        var mapKeys = new MapKeys(catalogue);
        var values = new LinkedHashMap<String, Object>();
        for (String name : document.getPropertyNames()) {
            var given = new GivenName(mapKeys.bracketed(name), false);
            var origin = document.getOrigin(name);
            Object value = requireNonNull(document.getProperty(name));
            if (settings.stream().filter(Setting::secret).noneMatch(given::sets)) {
                value = value instanceof String text ? expandHome(text) : value;
            } else if (!(value instanceof String) && origin instanceof TextResourceOrigin place) {
                // To YAML, the key 0123 is the number 83, and 1e5 is 100000.0.
                value = scalars.getOrDefault(place.getLocation(), value.toString());
            }
            values.put(name, OriginTrackedValue.of(value, origin));
        }
        return new OriginTrackedMapPropertySource(document.getName(), values, true);
    }

    private static Map<TextResourceOrigin.Location, String> scalars(Resource file) throws IOException {
        var scalars = new HashMap<TextResourceOrigin.Location, String>();
        try (var text = new UnicodeReader(file.getInputStream())) {
            new Yaml().parse(text).forEach(event -> {
                if (event instanceof ScalarEvent scalar) {
                    var start = scalar.getStartMark();
                    scalars.put(new TextResourceOrigin.Location(start.getLine(), start.getColumn()), scalar.getValue());
                }
            });
        }
        return scalars;
    }

    /** To YAML, a key that starts with {@code *} or {@code !} is a name, which it repeats when it cannot find it. */
    private static String withoutValue(String problem) {
        return problem.replaceFirst("(?is)\\b(alias|tag|tag handle)\\b.*", "$1; put the value in quotes");
    }

    /** The parser's own message quotes the line, which may hold a key. */
    private static FailureAnalyzedException refusal(Resource file, YAMLException cause) {
        String subject = "The settings file " + file.getFilename();
        if (cause.getCause() instanceof CharacterCodingException) {
            return new FailureAnalyzedException(subject + " is not UTF-8.", "Save it as UTF-8.");
        }
        String problem = cause instanceof MarkedYAMLException marked && marked.getProblemMark() != null
                ? "line %d, column %d: %s"
                        .formatted(
                                marked.getProblemMark().getLine() + 1,
                                marked.getProblemMark().getColumn() + 1,
                                withoutValue(marked.getProblem()))
                : cause.getMessage();
        return new FailureAnalyzedException(
                subject + " cannot be read: " + problem + ".",
                "Correct it. Indent with spaces, and put a plain space after each colon.");
    }
}
