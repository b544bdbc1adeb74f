package dev.baton.frontend.tools;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads one call, from just after its opener. Until it has started the call, it emits nothing. */
sealed interface CallReader permits JsonCallReader, XmlCallReader {
    /** The most that is held while the syntax around a name or around the arguments is undecided. */
    int MAX_SYNTAX_CHARS = 512;

    /** The most that is held of a value that cannot be streamed. */
    int MAX_VALUE_CHARS = 1 << 20;

    JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    /**
     * What a reader leaves behind.
     *
     * @param content text that turned out not to be a call
     * @param unread text after that, which may hold the next call
     */
    record Leftover(String content, String unread) {
        static Leftover unread(CharSequence text) {
            return new Leftover("", text.toString());
        }
    }

    /** Returns null while the call goes on. */
    @Nullable
    Leftover accept(char c);

    /** Whether the call has started, and its arguments have yet to end. */
    boolean inArguments();

    /** The reply ended inside the call. */
    Leftover finish();

    /** A group that matches the name of any of these tools. */
    static String nameGroup(List<Tool> tools) {
        return tools.stream().map(tool -> Pattern.quote(tool.name())).collect(Collectors.joining("|", "(?<name>", ")"));
    }

    /** Whether more text could still make this match. */
    static boolean mayMatch(Pattern pattern, CharSequence text) {
        Matcher matcher = pattern.matcher(text);
        return text.length() < MAX_SYNTAX_CHARS && (matcher.matches() || matcher.hitEnd());
    }

    /** The value of this JSON text, or a missing node. */
    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JacksonException | NumberFormatException malformed) {
            return JSON.missingNode();
        }
    }
}
