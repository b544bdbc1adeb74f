package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the names of control tokens in text, and of markup: other added tokens, such as {@code <tool_call>}. */
final class TokenNames {
    private static final class Node {
        final Map<Character, Node> children = new HashMap<>();

        @Nullable
        AddedToken token;
    }

    private final Node root = new Node();
    private final BitSet firstChars = new BitSet();
    private final BitSet onlyByName = new BitSet();

    TokenNames(Collection<AddedToken> added, byte[][] bytes) {
        for (AddedToken token : added) {
            String name = token.name();
            String text = new String(bytes[token.id()], UTF_8);
            // Some vocabularies add runs of spaces and single characters. Those are ordinary text.
            if (token.control() || (!text.isBlank() && text.codePointCount(0, text.length()) > 1)) {
                Node node = root;
                for (int i = 0; i < name.length(); i++) {
                    node = node.children.computeIfAbsent(name.charAt(i), unused -> new Node());
                }
                node.token = token;
                firstChars.set(name.charAt(0));
                onlyByName.set(token.id(), text.equals(name));
            }
        }
    }

    /** The token with the longest name that begins at {@code start} and ends by {@code limit}. */
    @Nullable
    AddedToken longest(String text, int start, int limit) {
        if (!firstChars.get(text.charAt(start))) {
            return null;
        }
        AddedToken longest = null;
        Node node = root;
        for (int i = start; i < limit; i++) {
            node = node.children.get(text.charAt(i));
            if (node == null) {
                break;
            }
            if (node.token != null) {
                longest = node.token;
            }
        }
        return longest;
    }

    /** Whether this id is one of these tokens, and no text but its name should give it. */
    boolean comesOnlyByName(int id) {
        return onlyByName.get(id);
    }
}
