package dev.baton.settings.reload;

import dev.baton.settings.Catalogue;
import dev.baton.settings.ConfigFile;
import dev.baton.settings.MapKeys;
import dev.baton.settings.UnknownSettings;
import dev.baton.settings.YamlFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;

/** A service's settings at one time: its files as they then were, under its command line and environment. */
final class Snapshot implements Reloadable.Edit {
    private final ConfigurableEnvironment environment;

    Snapshot(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    /** Reads the files again, as start-up would. */
    Snapshot reread() {
        var next = new AbstractEnvironment() {};
        environment.getPropertySources().stream()
                .filter(source -> !isDocument(source)
                        && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .forEach(next.getPropertySources()::addLast);
        ConfigDataEnvironmentPostProcessor.applyTo(next);
        new MapKeys(Catalogue.load()).bracket(next.getPropertySources());
        return new Snapshot(next);
    }

    @Override
    public <T> T bind(Class<T> settings) {
        return new Binder(
                        ConfigurationPropertySources.from(environment.getPropertySources()),
                        new PropertySourcesPlaceholdersResolver(environment))
                .bindOrCreate(
                        settings.getAnnotation(ConfigurationProperties.class).value(), settings);
    }

    /** The user's files. One that holds no setting is known only if it is the {@link ConfigFile}. */
    Set<Path> files() {
        var files = new TreeSet<Path>();
        ConfigFile.of(environment).ifPresent(files::add);
        for (OriginTrackedMapPropertySource document : documents()) {
            for (String name : document.getPropertyNames()) {
                if (document.getOrigin(name) instanceof TextResourceOrigin origin
                        && origin.getResource() != null
                        && !YamlFiles.isBuiltIn(document.getName())) {
                    fileOf(origin.getResource()).ifPresent(files::add);
                }
            }
        }
        return files;
    }

    /** The settings that have no effect, each as a warning. */
    List<String> unknown() {
        return new UnknownSettings(Catalogue.load()).warnings(environment.getPropertySources());
    }

    /** The names of the settings that the files of the two give differently. */
    List<String> changedSince(Snapshot earlier) {
        Map<String, String> before = earlier.values();
        Map<String, String> after = values();
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .filter(name -> !Objects.equals(before.get(name), after.get(name)))
                .sorted()
                .toList();
    }

    /** Whether the command line or the environment gives this setting too, and so hides the files' value. */
    boolean isOverridden(String name) {
        var setting = ConfigurationPropertyName.adapt(name.replaceFirst("\\[\\d+]$", ""), '.');
        return environment.getPropertySources().stream()
                .takeWhile(source -> !isDocument(source))
                .map(ConfigurationPropertySource::from)
                .anyMatch(source -> source != null && source.getConfigurationProperty(setting) != null);
    }

    private Map<String, String> values() {
        var values = new HashMap<String, String>();
        for (OriginTrackedMapPropertySource document : documents()) {
            for (String name : document.getPropertyNames()) {
                values.putIfAbsent(name, String.valueOf(document.getProperty(name)));
            }
        }
        values.values().removeIf(String::isEmpty);
        return values;
    }

    private List<OriginTrackedMapPropertySource> documents() {
        return environment.getPropertySources().stream()
                .filter(Snapshot::isDocument)
                .map(OriginTrackedMapPropertySource.class::cast)
                .toList();
    }

    /** Spring names the sources that it reads from files so. */
    private static boolean isDocument(PropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource
                && source.getName().startsWith("Config resource ");
    }

    private static Optional<Path> fileOf(Resource resource) {
        try {
            return resource.isFile()
                    ? Optional.of(resource.getFile().toPath().toAbsolutePath().normalize())
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
