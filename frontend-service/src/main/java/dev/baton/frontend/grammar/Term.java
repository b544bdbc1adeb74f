package dev.baton.frontend.grammar;

/** One element of a grammar rule. */
public sealed interface Term {
    /** Matches the empty string. */
    Term EMPTY = literal("");

    static Term literal(String text) {
        var gbnf = new StringBuilder("\"");
        text.codePoints()
                .forEach(c -> gbnf.append(
                        c >= ' ' && c <= '~' && c != '"' && c != '\\' ? Character.toString(c) : CharSet.escape(c)));
        return new Terminal(gbnf.append('"').toString());
    }

    /** GBNF that names no rule: a literal or a character class. */
    record Terminal(String gbnf) implements Term {}

    /** A rule of the {@link Grammar} that made it. */
    record Rule(int id) implements Term {}

    /** A rule from {@code min} to {@code max} times. The rule must not match the empty string. */
    record Repeated(Rule rule, int min, int max) implements Term {}
}
