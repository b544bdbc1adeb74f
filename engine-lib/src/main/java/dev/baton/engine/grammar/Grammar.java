package dev.baton.engine.grammar;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.ToIntFunction;

/** A GBNF grammar that llama.cpp can load without hanging or overflowing its stack. */
public final class Grammar {
    public static final int MAX_CHARS = 1 << 20;
    public static final int MAX_NESTING = 128;
    public static final int MAX_SYMBOLS = 300_000;

    /** The name of the first rule in {@link #print()}. */
    public static final String PRINTED_ROOT = new Symbol.Reference(0).print();

    final List<Rule> rules;

    private Grammar(List<Rule> rules) {
        this.rules = rules;
    }

    /**
     * Reads and checks a grammar, or throws {@link GrammarException}.
     *
     * @param tokenIds gives the id for {@code <name>} or {@code <[id]>}, or -1
     */
    public static Grammar parse(String gbnf, ToIntFunction<String> tokenIds) {
        if (gbnf.length() > MAX_CHARS) {
            throw new GrammarException(
                    "The grammar has %d characters; the limit is %d".formatted(gbnf.length(), MAX_CHARS));
        }
        List<Rule> rules = new GbnfParser(gbnf, tokenIds).parse();
        new LeftRecursion(rules).check();
        return new Grammar(rules);
    }

    /**
     * The grammar with no groups, repetitions or names of the user's. llama.cpp gets this text, so that it runs exactly
     * what was checked: its builds differ in what they do with a large repetition.
     */
    public String print() {
        var text = new StringBuilder();
        for (int id = 0; id < rules.size(); id++) {
            text.append(new Symbol.Reference(id).print()).append(" ::= ");
            text.append(
                    rules.get(id).alternatives().stream().map(Grammar::print).collect(joining(" | ")));
            text.append('\n');
        }
        return text.toString();
    }

    private static String print(List<Symbol> sequence) {
        return sequence.isEmpty()
                ? "\"\""
                : sequence.stream().map(Symbol::print).collect(joining(" "));
    }
}
