package dev.baton.system;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.baton.settings.Catalogue;
import dev.baton.settings.Setting;
import dev.baton.testing.Suite;
import java.beans.PropertyDescriptor;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.unit.DataSize;

/** The catalogue against what each service binds: its {@code @ConfigurationProperties}, filled from its own YAML. */
class SettingsCatalogueTest {
    private static final List<Setting> CATALOGUE = Catalogue.load().settings();

    /** A setting as a class has it. */
    private record Bound(boolean list, Object value) {}

    /** Both workers bind one class, so each has settings that the catalogue shows for the other only. */
    @ParameterizedTest
    @FieldSource("dev.baton.settings.Catalogue#ROLES")
    void theNamesAgree(String role) throws IOException {
        List<String> roles = role.equals("frontend") ? List.of(role) : List.of("prefill", "decode");
        Map<String, Bound> bound = bind(role, Map.of());

        assertThat(roles.stream()
                        .flatMap(each -> settingsOf(each).stream())
                        .map(setting -> describe(setting.name(), setting.list()))
                        .distinct())
                .as("catalogue.yaml")
                .containsExactlyInAnyOrderElementsOf(bound.entrySet().stream()
                        .map(entry -> describe(entry.getKey(), entry.getValue().list()))
                        .toList());
        assertThat(settingsOf(role)).extracting(Setting::name).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @FieldSource("dev.baton.settings.Catalogue#ROLES")
    void givingEveryListedDefaultChangesNothing(String role) throws IOException {
        Map<String, Object> defaults = new HashMap<>();
        settingsOf(role).stream()
                .filter(setting ->
                        setting.defaultValue() != null && !setting.name().contains(Setting.MAP_KEY))
                .forEach(setting -> defaults.put(setting.name(), setting.defaultValue()));
        Map<String, Bound> bound = bind(role, Map.of());
        Map<String, Bound> listed = bind(role, defaults);

        // As text, since each binding has enums of its own class loader.
        assertSoftly(softly -> bound.forEach((name, actual) -> softly.assertThat(listed.get(name))
                .as("%s in catalogue.yaml", name)
                .hasToString(actual.toString())));
    }

    @ParameterizedTest
    @FieldSource("dev.baton.settings.Catalogue#ROLES")
    void aSettingListedWithoutAValueHasNone(String role) throws IOException {
        Map<String, Bound> bound = bind(role, Map.of());

        assertSoftly(softly -> settingsOf(role).stream()
                .filter(setting -> setting.defaultValue() == null && bound.containsKey(setting.name()))
                .forEach(setting -> softly.assertThat(bound.get(setting.name()).value())
                        .as(setting.name())
                        .matches(SettingsCatalogueTest::isUnset, "unset, as catalogue.yaml has no default")));
    }

    @Test
    void springsOwnSettingsHaveTheFrontendsValues() throws IOException {
        try (URLClassLoader service = classesOf("frontend")) {
            ConfigurableEnvironment environment = environmentOf(new DefaultResourceLoader(service));

            assertThat(CATALOGUE)
                    .filteredOn(setting -> !setting.name().startsWith("baton."))
                    .isNotEmpty()
                    .allMatch(setting -> setting.defaultValue().equals(environment.getProperty(setting.name())));
        }
    }

    private static List<Setting> settingsOf(String role) {
        return CATALOGUE.stream()
                .filter(setting ->
                        setting.name().startsWith("baton.") && setting.roles().contains(role))
                // It is read before anything is bound.
                .filter(setting -> !setting.name().equals("baton.config"))
                .toList();
    }

    private static String describe(String name, boolean list) {
        return list ? name + " (list)" : name;
    }

    private static boolean isUnset(Object value) {
        return ObjectUtils.isEmpty(value)
                || (value instanceof Number number && number.doubleValue() == 0)
                || List.of(DataSize.ofBytes(0), Duration.ZERO).contains(value);
    }

    private static URLClassLoader classesOf(String role) throws IOException {
        Path classes = Suite.projectRoot().resolve(role + "-service/target/classes");
        assertThat(classes).isDirectory();
        return new URLClassLoader(new URL[] {classes.toUri().toURL()}, SettingsCatalogueTest.class.getClassLoader());
    }

    /** Without this process's variables and system properties. */
    private static ConfigurableEnvironment environmentOf(ResourceLoader service) {
        var environment = new AbstractEnvironment() {};
        ConfigDataEnvironmentPostProcessor.applyTo(environment, service, null);
        return environment;
    }

    private static Map<String, Bound> bind(String role, Map<String, Object> given) throws IOException {
        try (URLClassLoader service = classesOf(role)) {
            var resources = new DefaultResourceLoader(service);
            ConfigurableEnvironment environment = environmentOf(resources);
            environment.getPropertySources().addFirst(new MapPropertySource("given", given));
            var scanner = new ClassPathScanningCandidateComponentProvider(false);
            scanner.setResourceLoader(resources);
            scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class));

            var found = new TreeMap<String, Bound>();
            String ownPackage = role.equals("frontend") ? "dev.baton.frontend" : "dev.baton";
            var definitions = new LinkedHashSet<>(scanner.findCandidateComponents(ownPackage));
            definitions.addAll(scanner.findCandidateComponents("dev.baton.settings"));
            for (BeanDefinition definition : definitions) {
                Class<?> type = ClassUtils.resolveClassName(definition.getBeanClassName(), service);
                String prefix =
                        type.getAnnotation(ConfigurationProperties.class).value();
                collect(
                        prefix,
                        ResolvableType.forClass(type),
                        Binder.get(environment).bindOrCreate(prefix, type),
                        found);
            }
            return found;
        }
    }

    private static void collect(String name, ResolvableType type, Object value, Map<String, Bound> found) {
        Class<?> raw = type.toClass();
        if (Map.class.isAssignableFrom(raw)) {
            collect(name + "." + Setting.MAP_KEY, type.asMap().getGeneric(1), null, found);
        } else if (raw.isRecord() || raw.isAnnotationPresent(ConfigurationProperties.class)) {
            gettersOf(raw).forEach((property, getter) -> {
                ReflectionUtils.makeAccessible(getter);
                collect(
                        name + "." + DataObjectPropertyName.toDashedForm(property),
                        ResolvableType.forMethodReturnType(getter),
                        value == null ? null : ReflectionUtils.invokeMethod(getter, value),
                        found);
            });
        } else {
            found.put(name, new Bound(Collection.class.isAssignableFrom(raw), value));
        }
    }

    private static Map<String, Method> gettersOf(Class<?> type) {
        return type.isRecord()
                ? Stream.of(type.getRecordComponents())
                        .collect(toMap(RecordComponent::getName, RecordComponent::getAccessor))
                : Stream.of(BeanUtils.getPropertyDescriptors(type))
                        .filter(property -> property.getWriteMethod() != null)
                        .collect(toMap(PropertyDescriptor::getName, PropertyDescriptor::getReadMethod));
    }
}
