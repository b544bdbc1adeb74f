package dev.baton.hub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The user's token, looked for where huggingface_hub looks. Not a record, whose {@code toString} would show it. */
final class HubToken {
    private static final List<String> VARIABLES = List.of("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    private static final String STORED_REMEDY = "Run `hf auth login` again, or set HF_TOKEN.";

    /** The variable or the file that held it. */
    final String source;

    /** Whether it is from {@code hf auth login}, and so perhaps never meant for this download. */
    final boolean stored;

    private final String secret;

    private HubToken(String secret, String source, boolean stored) {
        if (!secret.matches("\\p{Graph}+")) {
            throw new HubException(
                    source + " holds characters that no token has.", stored ? STORED_REMEDY : "Copy the token again.");
        }
        this.secret = secret;
        this.source = source;
        this.stored = stored;
    }

    /** {@code variable} gives a variable's stripped value, or the empty string. */
    static Optional<HubToken> find(UnaryOperator<String> variable) {
        for (String name : VARIABLES) {
            if (!variable.apply(name).isEmpty()) {
                return Optional.of(new HubToken(variable.apply(name), name, false));
            }
        }
        Path file = file(variable);
        if (variable.apply("HF_HUB_DISABLE_IMPLICIT_TOKEN").matches("(?i)1|on|yes|true") || !Files.exists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(Files.readString(file, ISO_8859_1).strip())
                    .filter(secret -> !secret.isEmpty())
                    .map(secret -> new HubToken(secret, file.toString(), true));
        } catch (IOException e) {
            throw new HubException("The token in %s cannot be read: %s.".formatted(file, e), STORED_REMEDY, e);
        }
    }

    private static Path file(UnaryOperator<String> variable) {
        String home = or(variable.apply("HOME"), System.getProperty("user.home"));
        String caches = or(variable.apply("XDG_CACHE_HOME"), "~/.cache");
        String hubHome = or(variable.apply("HF_HOME"), caches + "/huggingface");
        String file = or(variable.apply("HF_TOKEN_PATH"), hubHome + "/token");
        return Path.of(file.startsWith("~/") ? home + file.substring(1) : file);
    }

    private static String or(String value, String otherwise) {
        return value.isEmpty() ? otherwise : value;
    }

    String authorization() {
        return "Bearer " + secret;
    }
}
