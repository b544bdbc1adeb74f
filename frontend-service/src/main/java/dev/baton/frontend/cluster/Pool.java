package dev.baton.frontend.cluster;

import dev.baton.protocol.Role;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Workers that the settings list together.
 *
 * @param model null where each worker tells its own; likewise {@code role}
 * @param revision another one means other probes, so that its workers must be met anew
 * @param names each of whose addresses is a worker
 * @param probes makes the probe of a URL
 */
public record Pool(
        String engine,
        @Nullable String model,
        @Nullable Role role,
        int revision,
        List<String> urls,
        List<URI> names,
        Function<String, Probe> probes) {

    /** Supplies pools besides those of Baton's own workers. */
    public interface Source {
        List<Pool> pools();
    }

    /** One address may be in two pools, and is then two workers. */
    String key(String url) {
        return model == null ? url : url + " " + model + " " + role + " " + revision;
    }
}
