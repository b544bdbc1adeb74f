package dev.baton.settings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;

/** Has Spring read the file that {@code baton.config} names as YAML, whatever it is called. */
public final class ConfigFile implements EnvironmentPostProcessor, Ordered {
    private static final String SETTING = "baton.config";
    private static final String LOCATIONS = "spring.config.additional-location";

    public static Optional<Path> of(ConfigurableEnvironment environment) {
        return Optional.ofNullable(environment.getProperty(SETTING))
                .filter(name -> !name.isBlank())
                .map(name -> Path.of(YamlFiles.expandHome(name.strip()))
                        .toAbsolutePath()
                        .normalize());
    }

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        of(environment).ifPresent(file -> {
            if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
                throw new FailureAnalyzedException(
                        "%s is '%s', which %s."
                                .formatted(
                                        SETTING, file, Files.exists(file) ? "is no readable file" : "does not exist"),
                        "Name the YAML file, and let this user read it.");
            }
            String others = environment.getProperty(LOCATIONS, "");
            List<String> locations = new ArrayList<>(StringUtils.commaDelimitedListToSet(others));
            locations.add("file:" + file + "[.yaml]");
            environment.getPropertySources().addFirst(new MapPropertySource(SETTING, Map.of(LOCATIONS, locations)));
        });
    }

    @Override
    public int getOrder() {
        return ConfigDataEnvironmentPostProcessor.ORDER - 1;
    }
}
