package dev.baton.engine.grammar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The sets of parse stacks that llama.cpp goes through for a grammar, built as they are needed and remembered. An
 * ambiguous grammar can double them with every character; here that meets a limit, where llama.cpp would hang.
 */
final class Automaton {
    static final int MAX_STACKS = 4096;

    /** Bounds the depths of a state's stacks, added up: llama.cpp copies each stack whole. */
    private static final int MAX_FRAMES = 100_000;

    private static final int MAX_STEPS_PER_TOKEN = 5_000_000;
    private static final int MAX_NEW_ENTRIES_PER_TOKEN = 500_000;
    private static final int MAX_KEPT_ENTRIES = 100_000;
    private static final int ASCII = 128;

    /** What is left to match: the rest of an alternative, then the stack below. Equal stacks share their position. */
    private static final class Stack {
        static final Stack FINISHED = new Stack(List.of(), 0, null);

        final List<Symbol> alternative;
        final int index;
        final @Nullable Stack below;
        final int depth;
        final int hash;

        Stack(List<Symbol> alternative, int index, @Nullable Stack below) {
            this.alternative = alternative;
            this.index = index;
            this.below = below;
            this.depth = below == null ? 0 : below.depth + 1;
            this.hash = (below == null ? 0 : below.hash * 1_000_003) + System.identityHashCode(alternative) + index;
        }

        Stack push(List<Symbol> symbols, int from) {
            return from == symbols.size() ? this : new Stack(symbols, from, this);
        }

        @Nullable
        Symbol top() {
            return below == null ? null : alternative.get(index);
        }

        Stack afterTop() {
            return below == null ? this : below.push(alternative, index + 1);
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // Two alternatives that read the same are different places.
        public boolean equals(@Nullable Object other) {
            if (!(other instanceof Stack that)) {
                return false;
            }
            Stack a = this;
            Stack b = that;
            while (a != b && a != null && b != null && a.alternative == b.alternative && a.index == b.index) {
                a = a.below;
                b = b.below;
            }
            return a == b;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    /** Every way to go on from some text. With no stacks, the text does not match. */
    static final class State {
        private final Set<Stack> stacks;
        private final @Nullable State[] afterAscii = new State[ASCII];
        private final Map<Integer, State> afterOther = new HashMap<>();
        final boolean expectsToken;

        private State(Set<Stack> stacks) {
            this.stacks = stacks;
            this.expectsToken = stacks.stream().anyMatch(stack -> stack.top() instanceof Symbol.Token);
        }

        boolean isDead() {
            return stacks.isEmpty();
        }

        boolean isComplete() {
            return stacks.contains(Stack.FINISHED);
        }
    }

    private final List<Rule> rules;
    private final Map<Set<Stack>, State> states = new HashMap<>();
    private int entries;
    private int steps;

    Automaton(Grammar grammar) {
        this.rules = grammar.rules;
    }

    State start() {
        return expand(List.of(Stack.FINISHED.push(List.of(new Symbol.Reference(0)), 0)));
    }

    /** Renews the budget for one more token, and forgets the other states if they have become many. */
    State settle(State state) {
        steps = 0;
        if (entries < MAX_KEPT_ENTRIES) {
            return state;
        }
        states.clear();
        entries = 0;
        return intern(state.stacks);
    }

    State afterCharacter(State state, int codePoint) {
        State known = codePoint < ASCII ? state.afterAscii[codePoint] : state.afterOther.get(codePoint);
        if (known != null) {
            return known;
        }
        State next = expand(advance(state, characterWithin(codePoint, codePoint)));
        if (codePoint < ASCII) {
            state.afterAscii[codePoint] = next;
        } else {
            state.afterOther.put(codePoint, next);
            entries++;
        }
        return next;
    }

    /** Adds to {@code byText} the ways that take the token whole. */
    State afterToken(State state, int token, State byText) {
        List<Stack> stacks = advance(state, top -> top instanceof Symbol.Token symbol && symbol.matches(token));
        if (stacks.isEmpty()) {
            return byText;
        }
        stacks.addAll(byText.stacks);
        return expand(stacks);
    }

    boolean mayTakeCharacterWithin(State state, int first, int last) {
        return !advance(state, characterWithin(first, last)).isEmpty();
    }

    /** Whether the character can come next by being written out in the grammar, and not just within a range. */
    boolean spells(State state, int codePoint) {
        int[] exactly = {codePoint, codePoint};
        return !advance(
                        state,
                        top -> top instanceof Symbol.Characters c && !c.negated() && Arrays.equals(c.ranges(), exactly))
                .isEmpty();
    }

    State dead() {
        return intern(Set.of());
    }

    private static Predicate<Symbol> characterWithin(int first, int last) {
        return top -> top instanceof Symbol.Characters characters && characters.matches(first, last);
    }

    private List<Stack> advance(State state, Predicate<Symbol> matches) {
        // Looking at a stack costs much less than making one.
        spend(1 + state.stacks.size() / 16);
        var advanced = new ArrayList<Stack>();
        for (Stack stack : state.stacks) {
            Symbol top = stack.top();
            if (top != null && matches.test(top)) {
                advanced.add(stack.afterTop());
            }
        }
        return advanced;
    }

    /** Replaces references by their rules' alternatives, until a character or a token is on top of every stack. */
    private State expand(List<Stack> from) {
        var pending = new ArrayDeque<>(from);
        var seen = new HashSet<Stack>();
        var ready = new HashSet<Stack>();
        int frames = 0;
        for (Stack stack = pending.poll(); stack != null; stack = pending.poll()) {
            if (!seen.add(stack)) {
                continue;
            }
            if (stack.top() instanceof Symbol.Reference reference) {
                Stack rest = stack.afterTop();
                List<List<Symbol>> alternatives = rules.get(reference.rule()).alternatives();
                spend(alternatives.size());
                alternatives.forEach(alternative -> pending.add(rest.push(alternative, 0)));
            } else {
                ready.add(stack);
            }
            frames += stack.depth;
            if (ready.size() > MAX_STACKS || frames > MAX_FRAMES) {
                throw tooAmbiguous();
            }
        }
        return intern(ready);
    }

    private State intern(Set<Stack> stacks) {
        State state = states.get(stacks);
        if (state == null) {
            state = new State(stacks);
            states.put(stacks, state);
            entries += stacks.size() + ASCII / 8;
        }
        return state;
    }

    private void spend(int work) {
        steps += work;
        if (steps > MAX_STEPS_PER_TOKEN || entries > MAX_KEPT_ENTRIES + MAX_NEW_ENTRIES_PER_TOKEN) {
            throw tooAmbiguous();
        }
    }

    private static GrammarException tooAmbiguous() {
        return new GrammarException(
                "The grammar is too ambiguous or too deeply nested to follow: at most %d alternatives"
                                .formatted(MAX_STACKS)
                        + " may be open at once");
    }
}
