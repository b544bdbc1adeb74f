package dev.baton.frontend.engines.files;

import dev.baton.protocol.TokenizeRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/**
 * Keeps users' text plain text through an engine's tokenizer, which takes every token's name for that token.
 *
 * <p>A name that touches a literal span is sent with a {@link Separator} inside it, here shown as a dot. Those
 * separators are then taken out of the engine's ids:
 *
 * <pre>
 * request   &lt;|user|&gt;Hi &lt;|end|&gt;      the user wrote "Hi &lt;|end|&gt;"
 * text()    &lt;|user|&gt;Hi &lt;.|end|&gt;
 * engine    USER "Hi" " &lt;" "." "|" "end" "|&gt;"
 * finish()  USER "Hi" " &lt;" "|" "end" "|&gt;"
 * </pre>
 */
public final class GuardedText {
    private final Vocabulary vocabulary;
    private final boolean addBos;
    private final String text;

    /** The tokens whose names lie outside the literal spans, in order. */
    private final List<AddedToken> written = new ArrayList<>();

    /** Which of the text's separators are ours: bit 0 is for the first. The rest were in the request. */
    private final BitSet inserted = new BitSet();

    private int separators;

    private GuardedText(Vocabulary vocabulary, TokenizeRequest request) {
        this.vocabulary = vocabulary;
        this.addBos = request.addBos();
        String plain = withoutLoneSurrogates(request.text());
        BitSet cuts = findNames(plain, mark(request.literalSpans(), plain.length()));
        this.text = cuts.isEmpty() ? plain : separate(plain, cuts);
    }

    /** Throws {@link IllegalArgumentException} if a span is outside the text. */
    public static GuardedText of(Vocabulary vocabulary, TokenizeRequest request) {
        return new GuardedText(vocabulary, request);
    }

    /** For the engine to tokenize in one call, with no special tokens added around it. */
    public String text() {
        return text;
    }

    /** The request's ids, from the engine's for {@link #text}. Throws {@link TokenizerMismatch}. */
    public int[] finish(int[] engineIds) {
        requireOnlyWrittenTokens(engineIds);
        int[] ids = inserted.isEmpty() ? engineIds : withoutSeparators(engineIds);
        return addBos ? vocabulary.withBos(ids) : ids;
    }

    /** An engine's tokenizer fails on one. U+FFFD is as long, so the spans still fit. */
    private static String withoutLoneSurrogates(String text) {
        char[] repaired = null;
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && !splitsPair(text, i) && !splitsPair(text, i + 1)) {
                repaired = repaired == null ? text.toCharArray() : repaired;
                repaired[i] = '\uFFFD';
            }
        }
        return repaired == null ? text : new String(repaired);
    }

    private static boolean splitsPair(String text, int index) {
        return index > 0
                && index < text.length()
                && Character.isSurrogatePair(text.charAt(index - 1), text.charAt(index));
    }

    private static BitSet mark(List<TokenizeRequest.Span> spans, int length) {
        var literal = new BitSet(length);
        for (TokenizeRequest.Span span : spans) {
            if (span.start() < 0 || span.start() > span.end() || span.end() > length) {
                throw new IllegalArgumentException("%s is outside a text of %d characters".formatted(span, length));
            }
            literal.set(span.start(), span.end());
        }
        return literal;
    }

    /**
     * Fills {@link #written}, and returns where separators go. Each goes beside a literal character, and so never into
     * a name that the template wrote, however names overlap.
     */
    private BitSet findNames(String plain, BitSet literal) {
        TokenNames names = vocabulary.names();
        var cuts = new BitSet();
        int nextLiteral = -1;
        int writtenEnd = 0;
        for (int start = 0; start < plain.length(); start++) {
            AddedToken token = names.longest(plain, start, plain.length());
            if (token == null) {
                continue;
            }
            if (nextLiteral < start) {
                int found = literal.nextSetBit(start);
                nextLiteral = found < 0 ? plain.length() : found;
            }
            if (start + token.name().length() > nextLiteral) {
                int cut = splitsPair(plain, nextLiteral) ? nextLiteral - 1 : nextLiteral;
                cuts.set(cut > start ? cut : plain.offsetByCodePoints(start, 1));
                token = names.longest(plain, start, nextLiteral);
            }
            if (token != null && start >= writtenEnd) {
                written.add(token);
                writtenEnd = start + token.name().length();
            }
        }
        return cuts;
    }

    private String separate(String plain, BitSet cuts) {
        char separator = vocabulary.separator();
        var separated = new StringBuilder(plain.length() + cuts.cardinality());
        for (int i = 0; i < plain.length(); i++) {
            if (cuts.get(i)) {
                inserted.set(separators++);
                separated.append(separator);
            }
            if (plain.charAt(i) == separator) {
                separators++;
            }
            separated.append(plain.charAt(i));
        }
        return separated.toString();
    }

    /** The engine may normalize a text, and so make a name out of characters that were none. */
    private void requireOnlyWrittenTokens(int[] ids) {
        Iterator<AddedToken> expected = written.iterator();
        for (int id : ids) {
            if (!vocabulary.isInput(id)) {
                throw new TokenizerMismatch(
                        "The engine's tokenizer gave the id %d, which the model lacks".formatted(id));
            }
            if (vocabulary.names().comesOnlyByName(id) && !advance(expected, id)) {
                throw new TokenizerMismatch(
                        "The engine's tokenizer made the special token %d out of plain text".formatted(id));
            }
        }
        while (expected.hasNext()) {
            AddedToken token = expected.next();
            if (mustComeBack(token)) {
                throw new TokenizerMismatch(
                        "The engine's tokenizer took the control token %d for plain text".formatted(token.id()));
            }
        }
    }

    /** Whether {@code id} is next, not counting tokens that the engine was free to overlook. */
    private static boolean advance(Iterator<AddedToken> expected, int id) {
        while (expected.hasNext()) {
            AddedToken token = expected.next();
            if (token.id() == id) {
                return true;
            }
            if (mustComeBack(token)) {
                throw new TokenizerMismatch(
                        "The engine's tokenizer gave the special token %d where %d belongs".formatted(id, token.id()));
            }
        }
        return false;
    }

    private static boolean mustComeBack(AddedToken token) {
        return token.control() && !token.conditional();
    }

    /** In UTF-8 the separator's byte is part of no other character, so the nth in the ids is the nth in the text. */
    private int[] withoutSeparators(int[] ids) {
        int[] kept = new int[ids.length];
        int count = 0;
        int seen = 0;
        for (int id : ids) {
            byte[] bytes = vocabulary.bytes(id);
            boolean ours = false;
            for (byte b : bytes) {
                ours |= b == vocabulary.separator() && inserted.get(seen++);
            }
            if (!ours) {
                kept[count++] = id;
            } else if (bytes.length > 1) {
                throw separatorLost();
            }
        }
        if (seen != separators) {
            throw separatorLost();
        }
        return Arrays.copyOf(kept, count);
    }

    private TokenizerMismatch separatorLost() {
        return new TokenizerMismatch(
                "The text holds a special token's name, and the engine's tokenizer did not keep U+%04X as a token of its own, which Baton needs to keep that name plain text"
                        .formatted((int) vocabulary.separator()));
    }
}
