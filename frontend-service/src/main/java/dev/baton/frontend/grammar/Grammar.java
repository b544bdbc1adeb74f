package dev.baton.frontend.grammar;

import dev.baton.frontend.grammar.Term.Repeated;
import dev.baton.frontend.grammar.Term.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A grammar under construction. A rule may have no alternatives, and then matches nothing: {@link #toGbnf} leaves out
 * every path that cannot reach an end, so that a model is never led into one.
 */
public final class Grammar {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** A larger maximum is lowered to this, which no answer within a context window reaches. */
    static final int MAX_REPETITIONS = 100_000;

    /** Counts the rules that llama.cpp makes of a repetition, too. */
    static final int MAX_RULES = 30_000;

    static final int MAX_GBNF_CHARS = 1 << 20;
    static final int MAX_STEPS = 1_000_000;

    /** llama.cpp refuses to repeat anything 2,000 times, so longer repetitions are built from blocks. */
    private static final int BLOCK = 250;

    private static final int MAX_INDENTATION = 40;

    private final List<List<List<Term>>> rules = new ArrayList<>();
    private final Map<List<List<Term>>, Rule> byBody = new HashMap<>();
    private final JsonScalars scalars = new JsonScalars(this);
    private long expandedRules;
    private long steps;

    public Rule sequence(Term... terms) {
        return rule(List.of(List.of(terms)));
    }

    public Rule anyOf(List<? extends Term> alternatives) {
        return rule(alternatives.stream().map(List::<Term>of).toList());
    }

    public Term optional(Term... terms) {
        return rule(List.of(List.of(terms), List.of()));
    }

    /** Repeats something that cannot be empty. */
    public Term repeat(Term term, int min, int max) {
        if (min > MAX_REPETITIONS) {
            throw SchemaException.limit("required items or characters", MAX_REPETITIONS);
        } else if (min > max) {
            return anyOf(List.of());
        }
        Rule unit = term instanceof Rule rule ? rule : sequence(term);
        int extra = max == UNBOUNDED ? UNBOUNDED : Math.min(max, MAX_REPETITIONS) - min;
        Term tail = new Repeated(unit, 0, extra == UNBOUNDED ? UNBOUNDED : extra % BLOCK);
        for (int blocks = 0; extra != UNBOUNDED && blocks < extra / BLOCK; blocks++) {
            tail = rule(List.of(List.of(block(unit), tail), List.of(sequence(new Repeated(unit, 0, BLOCK - 1)))));
        }
        Term blocks = min < BLOCK ? Term.EMPTY : new Repeated(block(unit), min / BLOCK, min / BLOCK);
        return sequence(blocks, new Repeated(unit, min % BLOCK, min % BLOCK), tail);
    }

    private Rule block(Rule unit) {
        return sequence(new Repeated(unit, BLOCK, BLOCK));
    }

    /** Nothing, a space, or an indented new line. Unbounded whitespace would let a model write it for ever. */
    public Term space() {
        Term indentation = new Repeated(sequence(new Term.Terminal("[ \\t]")), 0, MAX_INDENTATION);
        return rule(List.of(List.of(), List.of(Term.literal(" ")), List.of(Term.literal("\n"), indentation)));
    }

    /** Any text up to and including the first occurrence of a marker, whose first character occurs in it only once. */
    public Term textThrough(String marker) {
        List<Rule> matched = marker.chars().mapToObj(c -> reserve()).toList();
        String first = marker.substring(0, 1);
        for (int i = 0; i < marker.length(); i++) {
            String next = marker.substring(i, i + 1);
            add(matched.get(i), Term.literal(next), i + 1 < marker.length() ? matched.get(i + 1) : Term.EMPTY);
            add(
                    matched.get(i),
                    CharSet.ALL.minus(CharSet.of(first + next + '\0')).term(),
                    matched.get(0));
            if (i > 0) {
                add(matched.get(i), Term.literal(first), matched.get(1));
            }
        }
        return matched.get(0);
    }

    /** Shared by all schemas in the grammar, since tools repeat the same kinds of number and string. */
    JsonScalars scalars() {
        return scalars;
    }

    /** The rule with these alternatives. Equal rules are shared. */
    Rule rule(List<List<Term>> alternatives) {
        spend(alternatives.size());
        Rule rule = byBody.get(alternatives);
        if (rule == null) {
            rule = reserve();
            for (List<Term> alternative : alternatives) {
                add(rule, alternative.toArray(Term[]::new));
            }
            byBody.put(alternatives, rule);
        }
        return rule;
    }

    /** A rule whose alternatives are added later, so that they can refer to it. */
    Rule reserve() {
        count(1);
        rules.add(new ArrayList<>());
        return new Rule(rules.size() - 1);
    }

    void add(Rule rule, Term... alternative) {
        spend(alternative.length);
        var terms = new ArrayList<Term>();
        for (Term term : alternative) {
            if (term instanceof Repeated repeated) {
                count(repeated.max() == UNBOUNDED ? 1 : repeated.max());
            }
            if (!term.equals(Term.EMPTY) && !(term instanceof Repeated repeated && repeated.max() == 0)) {
                terms.add(term);
            }
        }
        rules.get(rule.id()).add(terms);
    }

    private void count(int added) {
        expandedRules += added;
        if (expandedRules > MAX_RULES) {
            throw SchemaException.limit("grammar rules", MAX_RULES);
        }
    }

    /** Bounds the work of a conversion, which unions and patterns can make exponential. */
    void spend(int work) {
        steps += work;
        if (steps > MAX_STEPS) {
            throw SchemaException.limit("steps to convert it", MAX_STEPS);
        }
    }

    /** The text of the grammar that starts with this term, or a {@link SchemaException} if nothing matches it. */
    public String toGbnf(Term start) {
        Rule root = reserve();
        add(root, start);
        return new GbnfWriter(rules).write(root);
    }
}
