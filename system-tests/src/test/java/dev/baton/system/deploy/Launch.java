package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What a kubelet would run for a pod of one container. It would leave an unknown $(NAME) as it is; here that fails. */
record Launch(List<String> words, Map<String, String> environment) {
    static final String POD_IP = "192.0.2.7";

    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    static Launch of(Manifest manifest, JsonNode pod) {
        JsonNode container = pod.at("/spec/containers/0");
        var environment = new HashMap<String, String>();
        for (String name : container.path("envFrom").findValuesAsString("name")) {
            manifest.named("ConfigMap", name)
                    .path("data")
                    .forEachEntry((key, value) -> environment.put(key, value.asString()));
        }
        for (JsonNode variable : container.path("env")) {
            environment.put(variable.path("name").asString(), value(variable, pod, environment));
        }
        List<String> words = Stream.of("command", "args")
                .flatMap(field -> container.path(field).valueStream())
                .map(word -> expand(word.asString(), environment))
                .toList();
        return new Launch(words, environment);
    }

    static String secret(String key) {
        return "secret-" + key;
    }

    /** The value of the one argument {@code NAME=VALUE}. */
    String option(String name) {
        List<String> found =
                words.stream().filter(word -> word.startsWith(name + "=")).toList();
        assertThat(found).as("%s in %s", name, words).hasSize(1);
        return found.get(0).substring(name.length() + 1);
    }

    private static String value(JsonNode variable, JsonNode pod, Map<String, String> earlier) {
        if (variable.has("value")) {
            return expand(variable.path("value").asString(), earlier);
        }
        if (variable.path("valueFrom").has("secretKeyRef")) {
            return secret(variable.at("/valueFrom/secretKeyRef/key").asString());
        }
        String field = variable.at("/valueFrom/fieldRef/fieldPath").asString();
        return field.equals("status.podIP")
                ? POD_IP
                : pod.at("/metadata/labels")
                        .required(field.replaceFirst("metadata\\.labels\\['(.+)']", "$1"))
                        .asString();
    }

    private static String expand(String text, Map<String, String> environment) {
        return REFERENCE.matcher(text).replaceAll(reference -> {
            assertThat(environment).containsKey(reference.group(1));
            return Matcher.quoteReplacement(environment.get(reference.group(1)));
        });
    }
}
