package dev.baton.settings.reload;

import java.util.List;

/** A bean that takes new settings while it runs. An edit reaches all such beans, or none. */
public interface Reloadable {
    /** The settings as they are after an edit. */
    interface Edit {
        /** A new instance of a {@code @ConfigurationProperties} class. */
        <T> T bind(Class<T> settings);
    }

    /** The settings that it follows, or the headings that they are under. */
    List<String> follows();

    /** Does all that can fail, and changes nothing. What it returns makes the change, and must not fail. */
    Runnable prepare(Edit edit);
}
