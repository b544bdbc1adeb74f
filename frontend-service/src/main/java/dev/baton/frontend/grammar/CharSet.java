package dev.baton.frontend.grammar;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeSet;

/** A set of code points, as the sorted points at which membership flips. It never holds a surrogate. */
record CharSet(List<Integer> edges) {
    private static final int END = Character.MAX_CODE_POINT + 1;
    static final CharSet NONE = new CharSet(List.of());
    static final CharSet ALL = new CharSet(List.of(0, (int) Character.MIN_SURROGATE, Character.MAX_SURROGATE + 1, END));

    static CharSet range(int first, int last) {
        return ALL.combine(new CharSet(List.of(first, last + 1)), true);
    }

    static CharSet of(String members) {
        return members.codePoints().mapToObj(c -> range(c, c)).reduce(NONE, CharSet::plus);
    }

    CharSet plus(CharSet other) {
        return ALL.minus(ALL.minus(this).minus(other));
    }

    CharSet minus(CharSet other) {
        return combine(other, false);
    }

    boolean contains(int c) {
        int at = Collections.binarySearch(edges, c);
        return (at >= 0 ? at + 1 : -at - 1) % 2 == 1;
    }

    boolean isEmpty() {
        return edges.isEmpty();
    }

    /** The members of this set that are, or are not, in the other. */
    private CharSet combine(CharSet other, boolean inOther) {
        var points = new TreeSet<>(edges);
        points.addAll(other.edges);
        var result = new ArrayList<Integer>();
        for (int point : points) {
            if ((contains(point) && other.contains(point) == inOther) != (result.size() % 2 == 1)) {
                result.add(point);
            }
        }
        return new CharSet(result);
    }

    /** The class of these characters, of which there must be at least one. */
    Term term() {
        var gbnf = new StringBuilder("[");
        for (int i = 0; i < edges.size(); i += 2) {
            int last = edges.get(i + 1) - 1;
            gbnf.append(escape(edges.get(i))).append(last > edges.get(i) ? "-" + escape(last) : "");
        }
        return new Term.Terminal(gbnf.append(']').toString());
    }

    static String escape(int c) {
        if (c < 0x80 && Character.isLetterOrDigit(c)) {
            return Character.toString(c);
        }
        int digits = c < 0x80 ? 2 : c < 0x10000 ? 4 : 8;
        return "\\" + (digits == 2 ? 'x' : digits == 4 ? 'u' : 'U')
                + HexFormat.of().toHexDigits(c, digits);
    }
}
