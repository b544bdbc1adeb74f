package dev.baton.system.deploy;

import dev.baton.system.stack.Client;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** The objects that an operator applies for one transport. */
public record Manifest(List<JsonNode> objects) {
    public static Manifest of(String transport) {
        return parse(read(transport + "/deployment.yaml"));
    }

    /** For an overlay that has no rendered file. */
    static Manifest render(String overlay) {
        return parse(Command.start(Command.tool("kubectl"), "kustomize", "kubernetes/" + overlay)
                .succeeds());
    }

    static Manifest parse(String deployment) {
        var objects = new ArrayList<JsonNode>();
        for (String text : List.of(read("common/configmap.yaml"), deployment)) {
            new Yaml().loadAll(text).forEach(document -> objects.add(Client.JSON.valueToTree(document)));
        }
        return new Manifest(objects);
    }

    private static String read(String file) {
        try {
            return Files.readString(Suite.projectRoot().resolve("kubernetes/" + file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<JsonNode> all(String kind) {
        return objects.stream()
                .filter(object -> object.path("kind").asString().equals(kind))
                .toList();
    }

    JsonNode named(String kind, String name) {
        return all(kind).stream()
                .filter(object -> object.at("/metadata/name").asString().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + kind + " " + name));
    }

    /** The pod templates. */
    List<JsonNode> pods() {
        return all("Deployment").stream()
                .map(deployment -> deployment.at("/spec/template"))
                .toList();
    }

    public List<JsonNode> workerContainers() {
        return pods().stream()
                .flatMap(pod -> pod.at("/spec/containers").valueStream())
                .filter(container -> !container.at("/args/0").asString().equals("frontend"))
                .toList();
    }

    List<JsonNode> selected(JsonNode labels) {
        return pods().stream().filter(pod -> selects(labels, pod)).toList();
    }

    private static boolean selects(JsonNode labels, JsonNode pod) {
        return labels.propertyStream()
                .allMatch(label ->
                        label.getValue().equals(pod.at("/metadata/labels").get(label.getKey())));
    }
}
