package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** How tokenizer.json writes a token's bytes. */
enum Spelling {
    /** GPT-2's: a printable character for each byte. */
    BYTE_LEVEL,
    /** Text with U+2581 for a space, or one byte as {@code <0x0A>}. */
    SENTENCE_PIECE;

    private static final String SPACE = "\u2581";
    private static final Pattern ONE_BYTE = Pattern.compile("<0x\\p{XDigit}{2}>");

    /** The byte that each character stands for, or -1. */
    private static final int[] BYTES = byteAlphabet();

    /** Empty for a decoder whose text is not simply its tokens' bytes end to end, or that cannot spell every text. */
    static Optional<Spelling> of(List<JsonNode> decoder, boolean byteFallback) {
        if (decoder.size() == 1 && decoder.get(0).path("type").asString("").equals("ByteLevel")) {
            return Optional.of(BYTE_LEVEL);
        }
        boolean restoresSpaces = false;
        boolean fused = false;
        for (JsonNode step : decoder) {
            String type = step.path("type").asString("");
            boolean known = switch (type) {
                case "Metaspace" -> step.path("replacement").asString("").equals(SPACE);
                case "Replace" ->
                    step.at("/pattern/String").asString("").equals(SPACE)
                            && step.path("content").asString("").equals(" ");
                case "ByteFallback", "Fuse" -> true;
                // After Fuse, it takes only the leading space off the whole text.
                case "Strip" -> fused && step.path("stop").asInt(0) == 0;
                default -> false;
            };
            if (!known) {
                return Optional.empty();
            }
            restoresSpaces |= type.equals("Metaspace") || type.equals("Replace");
            fused |= type.equals("Fuse");
        }
        return restoresSpaces && byteFallback ? Optional.of(SENTENCE_PIECE) : Optional.empty();
    }

    byte[] ofPiece(String piece) {
        if (this == SENTENCE_PIECE) {
            return ONE_BYTE.matcher(piece).matches()
                    ? new byte[] {(byte) Integer.parseInt(piece, 3, 5, 16)}
                    : piece.replace(SPACE, " ").getBytes(UTF_8);
        }
        byte[] bytes = new byte[piece.length()];
        for (int i = 0; i < bytes.length; i++) {
            char c = piece.charAt(i);
            if (c >= BYTES.length || BYTES[c] < 0) {
                return piece.getBytes(UTF_8);
            }
            bytes[i] = (byte) BYTES[c];
        }
        return bytes;
    }

    /** Of an added token that is no control token. Its name is matched before a text is put in the byte alphabet. */
    byte[] ofAdded(String name) {
        return this == BYTE_LEVEL ? name.getBytes(UTF_8) : ofPiece(name);
    }

    /** A byte that Latin-1 prints stands for itself. The others take the characters from U+0100 on, in order. */
    private static int[] byteAlphabet() {
        int[] bytes = new int[2 * 256];
        Arrays.fill(bytes, -1);
        int spare = 256;
        for (int b = 0; b < 256; b++) {
            boolean printable = (b > ' ' && b < 0x7F) || (b > 0xA0 && b != 0xAD);
            bytes[printable ? b : spare++] = b;
        }
        return bytes;
    }
}
