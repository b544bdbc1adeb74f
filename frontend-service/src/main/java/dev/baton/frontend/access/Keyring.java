package dev.baton.frontend.access;

import dev.baton.frontend.error.ApiException;
import dev.baton.hub.Digests;
import dev.baton.settings.TenantMentions;
import dev.baton.settings.reload.Reloadable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.stereotype.Component;

/** The keys that are valid now, and their tenants. Thread-safe. */
@Component
final class Keyring implements Reloadable {
    private static final Logger log = LoggerFactory.getLogger(Keyring.class);
    private static final String KEYS = "baton.api.keys";

    static final String TENANTS = "baton.api.tenants";

    /** By the key's digest, so that the time of a look-up tells nothing of a key. */
    private volatile Map<String, Tenant> tenants = Map.of();

    private volatile boolean locked;

    Keyring(KeySettings settings, TenantMentions mentions) {
        locked = mentions.any();
        prepare(settings).run();
    }

    /** Whether a key is needed. That holds until a restart, so that revoking the last key does not let everyone in. */
    boolean isLocked() {
        return locked;
    }

    Optional<Tenant> tenantOf(String key) {
        return Optional.ofNullable(tenants.get(Digests.ofText(key)));
    }

    @Override
    public List<String> follows() {
        return List.of(KEYS, TENANTS);
    }

    @Override
    public Runnable prepare(Edit edit) {
        return prepare(edit.bind(KeySettings.class));
    }

    private Runnable prepare(KeySettings settings) {
        var next = new HashMap<String, Tenant>();
        settings.keys().forEach(key -> next.put(digest(key, "One of " + KEYS), Tenant.UNNAMED));
        var keyless = new TreeSet<String>();
        settings.tenants().forEach((name, entry) -> {
            checkName(name);
            if (entry.key().isBlank()) {
                keyless.add(name);
                return;
            }
            String setting = TENANTS + "." + name + ".key";
            if (entry.key().strip().matches("\\$[A-Z_][A-Z0-9_]*")) {
                throw new FailureAnalyzedException(
                        setting + " looks like the name of a variable.", "Write a variable as ${NAME}.");
            }
            Tenant other = next.put(digest(entry.key(), setting), new Tenant(name, entry.admin(), entry.priority()));
            if (other != null) {
                throw new FailureAnalyzedException(
                        setting + " is also " + (other.name() == null ? "in " + KEYS : other.name() + "'s key") + ".",
                        "Give each tenant a key of its own, and a name that differs by more than case, - or _.");
            }
        });
        return () -> {
            tenants = next;
            locked = locked || !next.isEmpty() || !keyless.isEmpty();
            keyless.forEach(name -> log.warn("The tenant {} has no key, so nobody can call as it", name));
            if (locked && next.isEmpty()) {
                log.warn("No key is valid, so every client is refused. To let all in, restart without keys or tenants");
            }
        };
    }

    /** A name goes into logs, labels and cache salts. */
    private static void checkName(String name) {
        if (!name.matches("\\w[\\w.@+-]{0,63}")) {
            throw new FailureAnalyzedException(
                    ApiException.quote(name) + " under " + TENANTS + " cannot be a tenant's name.",
                    "Use up to 64 ASCII letters, digits and _ . @ + -, with a letter or digit first.");
        }
    }

    private static String digest(String key, String subject) {
        if (!key.strip().matches("\\p{Graph}+")) {
            throw new FailureAnalyzedException(
                    subject + " cannot be sent in a header.",
                    "Give keys of printable ASCII without spaces, and separate those of a list by single commas.");
        }
        // Spring leaves it as it stands, and anyone who has seen the file's template could guess it.
        if (key.strip().matches("\\$\\{[\\w.-]+}")) {
            throw new FailureAnalyzedException(
                    subject + " refers to a variable that is not set.", "Set the variable, or give the key itself.");
        }
        return Digests.ofText(key.strip());
    }
}
