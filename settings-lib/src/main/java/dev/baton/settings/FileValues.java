package dev.baton.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.FileSystemResource;

/**
 * Reads a settings file for the launcher, which must know the ports, addresses and model before any service runs. The
 * arguments are the file and the names. It prints {@code NAME=VALUE} for each name that the file gives.
 */
public final class FileValues {
    /** Stands for a secret, or for a heading's settings, since the launcher needs to know only that they are there. */
    private static final String GIVEN = "given";

    private FileValues() {}

    public static void main(String[] args) {
        try {
            for (String line : lines(Path.of(args[0]), List.of(args).subList(1, args.length))) {
                System.out.writeBytes((line + "\n").getBytes(UTF_8));
            }
            System.out.flush();
        } catch (IOException | FailureAnalyzedException | BindException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    static List<String> lines(Path file, List<String> names) throws IOException {
        var own = new MutablePropertySources();
        new YamlFiles().load("file", new FileSystemResource(file)).forEach(own::addFirst);
        MutablePropertySources all = new StandardEnvironment().getPropertySources();
        own.forEach(all::addLast);
        var binder = new Binder(ConfigurationPropertySources.from(own), new PropertySourcesPlaceholdersResolver(all));
        List<Setting> settings = Catalogue.load().settings();

        var lines = new ArrayList<String>();
        for (String name : names) {
            Optional<Setting> setting =
                    settings.stream().filter(each -> each.name().equals(name)).findFirst();
            String value = setting.map(known -> value(binder, known)).orElseGet(() -> heading(own, name));
            if (!value.isEmpty()) {
                lines.add(name + "=" + value);
            }
        }
        return lines;
    }

    private static String value(Binder file, Setting setting) {
        String value = setting.list()
                ? String.join(
                        ",",
                        file.bind(setting.name(), Bindable.listOf(String.class)).orElseGet(List::of))
                : file.bind(setting.name(), String.class).orElseGet(() -> "");
        return setting.secret() && !value.isBlank() ? GIVEN : value.strip();
    }

    private static String heading(MutablePropertySources file, String name) {
        var heading = ConfigurationPropertyName.of(name);
        for (var source : ConfigurationPropertySources.from(file)) {
            if (source.containsDescendantOf(heading) == ConfigurationPropertyState.PRESENT) {
                return GIVEN;
            }
        }
        return "";
    }
}
