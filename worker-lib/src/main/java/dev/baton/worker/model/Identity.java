package dev.baton.worker.model;

import dev.baton.protocol.Role;
import java.util.UUID;

/** Who this process is. */
public record Identity(Role role, String id, String incarnation) {
    /** A blank id is made up, so that it is unique in a cluster. */
    public static Identity create(Role role, String id) {
        String incarnation = UUID.randomUUID().toString();
        return new Identity(role, id.isBlank() ? role.label() + "-" + incarnation.substring(0, 8) : id, incarnation);
    }
}
