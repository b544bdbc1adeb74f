package dev.baton.worker.settings;

/** A setting whose value cannot work. The message names it and says what would. */
public final class SettingException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    SettingException(String message) {
        super(message);
    }

    static void require(boolean holds, String setting, Object value, String rule) {
        if (!holds) {
            throw new SettingException("baton.%s is %s, but %s.".formatted(setting, value, rule));
        }
    }
}
