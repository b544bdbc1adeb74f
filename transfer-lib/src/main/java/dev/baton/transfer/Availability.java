package dev.baton.transfer;

import java.util.List;

/**
 * What really opening one backend showed.
 *
 * @param details its devices and limits when usable, else the reason and the remedy
 */
public record Availability(Transport transport, boolean usable, List<String> details) {
    public Availability {
        details = List.copyOf(details);
    }
}
