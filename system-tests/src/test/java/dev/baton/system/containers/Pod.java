package dev.baton.system.containers;

import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.HostConfig;
import dev.baton.system.deploy.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import tools.jackson.databind.JsonNode;

/** Does a kubelet's part for a pod of one container. What it does not understand is an error, never left out. */
record Pod(Manifest manifest, JsonNode template, String name, String address, Map<String, String> secret) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    JsonNode spec() {
        return template.at("/spec/containers/0");
    }

    String probe(String kind) {
        return spec().at("/" + kind + "Probe/httpGet/path").asString();
    }

    /** Known to DNS by the names of the Services that select it. */
    GenericContainer<?> container(Network network) {
        Map<String, String> environment = environment();
        GenericContainer<?> container = Images.container(
                        spec().path("image").asString().split(":")[0], name)
                .withNetwork(network)
                .withEnv(environment)
                .withCommand(spec().path("args")
                        .valueStream()
                        .map(argument -> expand(argument.asString(), environment))
                        .toArray(String[]::new))
                .withCreateContainerCmdModifier(command -> confine(command.withIpv4Address(address)
                        .withUser(template.at("/spec/securityContext/runAsUser").asString())
                        .getHostConfig()));
        manifest.all("Service").stream()
                .filter(service -> Manifest.selects(service.at("/spec/selector"), template))
                .forEach(service -> container.withNetworkAliases(
                        service.at("/metadata/name").asString()));
        Images.serving(container, spec().at("/ports/0/containerPort").asInt(), probe("startup"));
        return container;
    }

    private void confine(HostConfig host) {
        String ownedByPod =
                "exec,uid=" + template.at("/spec/securityContext/fsGroup").asString();
        var mounts = new HashMap<String, String>();
        spec().path("volumeMounts").findValuesAsString("mountPath").forEach(path -> mounts.put(path, ownedByPod));
        String memory = spec().at("/resources/limits/memory").asString();
        host.withTmpFs(mounts)
                .withMemory(Long.parseLong(memory.replaceAll("[MG]i$", "")) << (memory.endsWith("Gi") ? 30 : 20))
                .withReadonlyRootfs(
                        spec().at("/securityContext/readOnlyRootFilesystem").asBoolean())
                .withCapDrop(Capability.valueOf(
                        spec().at("/securityContext/capabilities/drop/0").asString()))
                .withSecurityOpts(List.of("no-new-privileges"));
    }

    private Map<String, String> environment() {
        var environment = new HashMap<String, String>();
        for (JsonNode source : spec().path("envFrom")) {
            manifest.named("ConfigMap", source.at("/configMapRef/name").asString())
                    .path("data")
                    .forEachEntry((key, value) -> environment.put(key, value.asString()));
        }
        for (JsonNode variable : spec().path("env")) {
            String key = variable.path("name").asString();
            JsonNode secretKey = variable.at("/valueFrom/secretKeyRef");
            if (variable.has("value")) {
                environment.put(key, expand(variable.path("value").asString(), environment));
            } else if (secretKey.isMissingNode()) {
                environment.put(key, field(variable.path("valueFrom")));
            } else if (secret.containsKey(secretKey.path("key").asString())) {
                environment.put(key, secret.get(secretKey.path("key").asString()));
            } else if (!secretKey.path("optional").asBoolean(false)) {
                throw new AssertionError("The Secret has no " + secretKey);
            }
        }
        return environment;
    }

    private String field(JsonNode source) {
        String path = source.at("/fieldRef/fieldPath")
                .asString(source.at("/resourceFieldRef/resource").asString(""));
        return switch (path) {
            case "metadata.name" -> name;
            case "status.podIP" -> address;
            case "metadata.labels['baton/transport']" ->
                template.at("/metadata/labels/baton~1transport").asString();
            case "requests.cpu" -> spec().at("/resources/requests/cpu").asString();
            default -> throw new AssertionError("Not understood: " + source);
        };
    }

    private static String expand(String text, Map<String, String> earlier) {
        return REFERENCE
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(earlier.getOrDefault(match.group(1), match.group())));
    }
}
