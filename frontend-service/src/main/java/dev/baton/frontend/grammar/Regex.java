package dev.baton.frontend.grammar;

import java.util.List;

/** A regular expression's syntax tree. */
sealed interface Regex {
    Regex ANYTHING = new Repeat(new Chars(CharSet.ALL), 0, Grammar.UNBOUNDED);

    record Chars(CharSet set) implements Regex {}

    record Sequence(List<Regex> parts) implements Regex {}

    record Choice(List<Regex> options) implements Regex {}

    record Repeat(Regex unit, int min, int max) implements Regex {}

    enum Anchor implements Regex {
        START,
        END
    }

    /** A demand that a whole string matches an expression, or that it does not. */
    record Condition(Regex regex, boolean matches) {
        Condition negated() {
            return new Condition(regex, !matches);
        }
    }

    static Regex literal(String text) {
        return new Sequence(text.codePoints()
                .<Regex>mapToObj(c -> new Chars(CharSet.range(c, c)))
                .toList());
    }
}
