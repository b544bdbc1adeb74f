package dev.baton.frontend.cluster;

import dev.baton.protocol.Role;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code baton.models}, by the name that clients use. docs/settings.md explains each. */
@ConfigurationProperties("baton")
public record ModelSettings(@DefaultValue Map<String, Model> models) {
    public ModelSettings {
        models.forEach((name, model) -> model.check("baton.models." + name));
    }

    /** The models that other engines' workers serve. */
    public Map<String, Model> outside() {
        var outside = new TreeMap<>(models);
        outside.values().removeIf(model -> !model.isOutside());
        return outside;
    }

    /** What a request that leaves out a field gets. Null leaves it to the API or the template. */
    public record Defaults(
            @Nullable Double temperature,
            @Nullable Double topP,
            @Nullable Integer topK,
            @Nullable Double minP,
            @Nullable Double presencePenalty,
            @Nullable Double frequencyPenalty,
            @Nullable Double repetitionPenalty,
            @Nullable Boolean thinking,
            @Nullable String reasoningEffort) {}

    /** One model. The workers of another engine are given as URLs, or as names with a port. */
    public record Model(
            @DefaultValue List<String> aliases,
            @DefaultValue("") String chatTemplate,
            @DefaultValue Defaults defaults,
            @DefaultValue("") String engine,
            @DefaultValue("") String files,
            @DefaultValue List<String> prefill,
            @DefaultValue List<String> decode,
            @DefaultValue("") String apiKey,
            @DefaultValue("") String transferKey,
            @Nullable Integer contextSize,
            @DefaultValue("30s") Duration stallTimeout,
            @DefaultValue("30s") Duration ticketLifetime) {

        private static final Duration SHORTEST_TIME = Duration.ofSeconds(1);

        public Model {
            aliases = aliases.stream()
                    .map(String::strip)
                    .filter(alias -> !alias.isEmpty())
                    .toList();
            engine = engine.strip().toLowerCase(Locale.ROOT);
            files = files.strip();
            prefill = prefill.stream().filter(entry -> !entry.isBlank()).toList();
            decode = decode.stream().filter(entry -> !entry.isBlank()).toList();
            apiKey = apiKey.strip();
            transferKey = transferKey.strip();
        }

        public List<String> urls(Role role) {
            return entries(role, true)
                    .map(entry -> Addresses.engineUrl(entry, ""))
                    .toList();
        }

        public List<URI> names(Role role) {
            return entries(role, false).map(entry -> Addresses.name(entry, "")).toList();
        }

        /** Equal while its workers are to be called in the same way, whichever they are. */
        public List<?> terms() {
            return Arrays.asList(
                    engine, files, apiKey, transferKey, contextSize, stallTimeout, ticketLifetime, prefill.isEmpty());
        }

        @Override
        public String toString() {
            return "Model[" + engine + "]";
        }

        private Stream<String> entries(Role role, boolean urls) {
            return (role == Role.PREFILL ? prefill : decode).stream().filter(entry -> entry.contains("://") == urls);
        }

        private boolean isOutside() {
            return !(engine + files + apiKey + transferKey).isEmpty()
                    || !prefill.isEmpty()
                    || !decode.isEmpty()
                    || contextSize != null;
        }

        private void check(String setting) {
            if (!isOutside()) {
                return;
            }
            require(!engine.isEmpty(), setting + ".engine is missing. Baton's own workers go in baton.discovery");
            require(!files.isEmpty(), setting + ".files must name the model's folder, or hf:OWNER/REPO");
            require(!decode.isEmpty(), setting + ".decode must list the workers that generate, split or not");
            require(contextSize == null || contextSize > 1, setting + ".context-size must be at least 2");
            require(stallTimeout.compareTo(SHORTEST_TIME) >= 0, setting + ".stall-timeout must be at least 1s");
            require(ticketLifetime.compareTo(SHORTEST_TIME) >= 0, setting + ".ticket-lifetime must be at least 1s");
            require(apiKey.matches("[ -~]*"), setting + ".api-key must be printable ASCII");
            for (Role role : Role.values()) {
                String list = setting + "." + role.label();
                entries(role, true).forEach(entry -> Addresses.engineUrl(entry, list));
                entries(role, false).forEach(entry -> Addresses.name(entry, list));
            }
            require(
                    Collections.disjoint(urls(Role.PREFILL), urls(Role.DECODE)),
                    setting + " lists a worker under both prefill and decode. One that is not split goes under decode");
        }

        private static void require(boolean condition, String problem) {
            if (!condition) {
                throw new IllegalArgumentException(problem);
            }
        }
    }
}
