package dev.baton.engine.binding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Java values as C takes them. */
final class CValues {
    private CValues() {}

    /** UTF-8 whatever the locale, with the closing zero. */
    static byte[] string(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }

    static byte bool(boolean value) {
        return (byte) (value ? 1 : 0);
    }
}
