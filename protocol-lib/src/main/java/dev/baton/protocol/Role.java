package dev.baton.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The phase of inference that a worker runs. */
public enum Role {
    PREFILL,
    DECODE;

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
