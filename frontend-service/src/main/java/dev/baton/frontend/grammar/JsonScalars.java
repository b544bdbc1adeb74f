package dev.baton.frontend.grammar;

import dev.baton.frontend.grammar.Regex.Condition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rules for JSON's strings and numbers. */
final class JsonScalars {
    private static final Term QUOTE = Term.literal("\"");
    private static final CharSet UNESCAPED =
            CharSet.ALL.minus(CharSet.range(0, 0x1f)).minus(CharSet.of("\"\\"));
    private static final String ESCAPABLE = "\"\\\b\f\n\r\t";

    private record Key(List<Condition> conditions, int minLength, int maxLength) {}

    private final Grammar grammar;
    private final Map<Key, Term> strings = new HashMap<>();
    private final Map<Map.Entry<NumberRange, Boolean>, Term> numbers = new HashMap<>();

    JsonScalars(Grammar grammar) {
        this.grammar = grammar;
    }

    Term number(NumberRange range, boolean integer) {
        return numbers.computeIfAbsent(
                Map.entry(range, integer),
                key -> new Automaton(grammar, range.conditions(integer)).toRule(0, Grammar.UNBOUNDED, CharSet::term));
    }

    Term string(List<Condition> conditions, int minLength, int maxLength) {
        return strings.computeIfAbsent(new Key(conditions, minLength, maxLength), key -> {
            Term characters = conditions.isEmpty()
                    ? grammar.repeat(anyCharacter(), minLength, maxLength)
                    : new Automaton(grammar, conditions).toRule(minLength, maxLength, this::character);
            return grammar.sequence(QUOTE, characters, QUOTE);
        });
    }

    /** One code point. Surrogates cannot be escaped, so none is ever alone and a length counts what validators count. */
    private Term anyCharacter() {
        Term hex = new Term.Terminal("[0-9a-fA-F]");
        Term highByte = grammar.rule(List.of(
                List.of(new Term.Terminal("[0-9a-cefA-CEF]"), hex),
                List.of(new Term.Terminal("[dD]"), new Term.Terminal("[0-7]"))));
        Term escaped = grammar.rule(
                List.of(List.of(CharSet.of("\"\\/bfnrt").term()), List.of(Term.literal("u"), highByte, hex, hex)));
        return grammar.rule(List.of(List.of(UNESCAPED.term()), List.of(Term.literal("\\"), escaped)));
    }

    private Term character(CharSet set) {
        var spellings = new ArrayList<Term>();
        CharSet plain = set.minus(CharSet.ALL.minus(UNESCAPED));
        if (!plain.isEmpty()) {
            spellings.add(plain.term());
        }
        for (int i = 0; i < ESCAPABLE.length(); i++) {
            if (set.contains(ESCAPABLE.charAt(i))) {
                spellings.add(Term.literal("\\" + "\"\\bfnrt".charAt(i)));
            }
        }
        return spellings.size() == 1 ? spellings.get(0) : grammar.anyOf(spellings);
    }
}
