package dev.baton.frontend.request;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.frontend.error.ApiException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A body's characters, however an editor, a shell or a web page left them. */
final class BodyText {
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final char ZERO_WIDTH_SPACE = 0x200B;

    private BodyText() {}

    /** Goes by the byte-order mark, else the declared charset, else UTF-8. Bytes that do not fit are never guessed at. */
    static CharBuffer decode(ByteBuffer bytes, @Nullable Charset declared) {
        Charset charset = charset(bytes, declared);
        try {
            CharBuffer text = charset.newDecoder().decode(bytes);
            plainSpacesBetweenValues(text);
            return text;
        } catch (CharacterCodingException e) {
            throw ApiException.about(
                    "",
                    "invalid_json",
                    "is not valid " + charset + " at byte " + bytes.position()
                            + ". Send it as UTF-8, or name its charset in Content-Type");
        }
    }

    private static Charset charset(ByteBuffer bytes, @Nullable Charset declared) {
        int mark = bytes.limit() < 2 ? 0 : bytes.getChar(0);
        return switch (mark) {
            case 0xFEFF, 0xFFFE -> UTF_16;
            case 0xEFBB -> UTF_8;
            default -> declared == null ? UTF_8 : declared;
        };
    }

    /** JSON that was copied from a page is often indented with no-break spaces. Strings keep theirs. */
    private static void plainSpacesBetweenValues(CharBuffer text) {
        boolean inString = false;
        boolean escaped = false;
        for (int i = 0; i < text.limit(); i++) {
            char next = text.get(i);
            if (escaped) {
                escaped = false;
            } else if (next == '"') {
                inString = !inString;
            } else if (inString) {
                escaped = next == '\\';
            } else if (Character.isSpaceChar(next) || next == BYTE_ORDER_MARK || next == ZERO_WIDTH_SPACE) {
                text.put(i, ' ');
            }
        }
    }
}
