package dev.baton.frontend.grammar;

import dev.baton.frontend.grammar.Regex.Condition;
import dev.baton.frontend.grammar.Term.Rule;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The strings that meet several conditions at once, as one rule for each state of a deterministic automaton. Copying a
 * pattern into GBNF as written could not be combined with a length, and a pattern such as {@code (a*)*} would hang
 * llama.cpp.
 */
final class Automaton {
    static final int MAX_NODES = 10_000;

    /** Counting multiplies the states, so a large maximum length is lowered to the length that this many reach. */
    static final int MAX_COUNTING_STATES = 4_000;

    static final int LOWEST_LOWERED_LENGTH = 255;

    /** An edge of the nondeterministic automaton. Its label is characters, an anchor, or null for a free move. */
    private record Edge(@Nullable Regex label, int target) {}

    /** Where the automaton may be, and how many characters it has read, as far as that still matters. */
    private record State(BitSet nodes, int length) {}

    private final Grammar grammar;
    private final List<Condition> conditions;
    private final List<List<Edge>> edges = new ArrayList<>();
    private final List<Integer> finals = new ArrayList<>();
    private final BitSet start = new BitSet();
    private final Map<BitSet, Map<BitSet, CharSet>> knownMoves = new HashMap<>();

    Automaton(Grammar grammar, List<Condition> conditions) {
        this.grammar = grammar;
        this.conditions = conditions;
        for (Condition condition : conditions) {
            int entry = node();
            start.set(entry);
            finals.add(link(build(condition.regex(), entry), null, node()));
        }
    }

    Rule toRule(int minLength, int maxLength, Function<CharSet, Term> spelling) {
        int limit = maxLength;
        int counted = maxLength == Grammar.UNBOUNDED ? Math.max(minLength, 1) : maxLength;
        var accepting = new HashMap<State, Boolean>();
        var spelled = new HashMap<CharSet, Term>();
        var rules = new HashMap<State, Rule>();
        var pending = new ArrayDeque<Map.Entry<State, Rule>>();
        Function<State, Rule> visit = state -> {
            Rule rule = grammar.reserve();
            pending.add(Map.entry(state, rule));
            return rule;
        };
        Rule first = rules.computeIfAbsent(new State(closure(start, true, false), 0), visit);
        while (!pending.isEmpty()) {
            State state = pending.element().getKey();
            Rule rule = pending.remove().getValue();
            if (state.length() >= minLength
                    && accepting.computeIfAbsent(
                            new State(state.nodes(), Math.min(state.length(), 1)), this::accepts)) {
                grammar.add(rule);
            }
            // States leave the queue in order of length.
            if (maxLength != Grammar.UNBOUNDED && rules.size() > MAX_COUNTING_STATES) {
                limit = Math.min(limit, Math.max(state.length() + 1, Math.max(minLength, LOWEST_LOWERED_LENGTH)));
            }
            if (state.length() < limit) {
                knownMoves.computeIfAbsent(state.nodes(), this::moves).forEach((nodes, characters) -> {
                    Rule next = rules.computeIfAbsent(new State(nodes, Math.min(state.length() + 1, counted)), visit);
                    grammar.add(rule, spelled.computeIfAbsent(characters, spelling), next);
                });
            }
        }
        return first;
    }

    /** Whether one given string meets the conditions. */
    boolean matches(String text) {
        BitSet nodes = closure(start, true, false);
        for (int c : text.codePoints().toArray()) {
            nodes = step(nodes, c);
        }
        return accepts(new State(nodes, text.length()));
    }

    private boolean accepts(State state) {
        BitSet reached = closure(state.nodes(), state.length() == 0, true);
        return IntStream.range(0, finals.size())
                .allMatch(i -> reached.get(finals.get(i)) == conditions.get(i).matches());
    }

    /** The characters that lead to each following state. */
    private Map<BitSet, CharSet> moves(BitSet nodes) {
        var boundaries = new TreeSet<>(CharSet.ALL.edges());
        nodes.stream()
                .forEach(node -> edges.get(node).forEach(edge -> {
                    if (edge.label() instanceof Regex.Chars chars) {
                        grammar.spend(chars.set().edges().size());
                        boundaries.addAll(chars.set().edges());
                    }
                }));
        var ranges = new LinkedHashMap<BitSet, List<Integer>>();
        int from = boundaries.first();
        for (int to : boundaries.tailSet(from, false)) {
            BitSet next = step(nodes, from);
            if (CharSet.ALL.contains(from) && isAlive(next)) {
                List<Integer> set = ranges.computeIfAbsent(next, unused -> new ArrayList<>());
                if (!set.isEmpty() && set.get(set.size() - 1) == from) {
                    set.set(set.size() - 1, to);
                } else {
                    set.addAll(List.of(from, to));
                }
            }
            from = to;
        }
        var moves = new LinkedHashMap<BitSet, CharSet>();
        ranges.forEach((next, set) -> moves.put(next, new CharSet(set)));
        return moves;
    }

    /** Whether every expression that must match still can. Each one's nodes end with its final node. */
    private boolean isAlive(BitSet nodes) {
        for (int i = 0; i < finals.size(); i++) {
            int first = i == 0 ? 0 : finals.get(i - 1) + 1;
            if (conditions.get(i).matches() && nodes.previousSetBit(finals.get(i)) < first) {
                return false;
            }
        }
        return true;
    }

    private BitSet step(BitSet nodes, int c) {
        grammar.spend(1 + nodes.cardinality() + nodes.size() / Long.SIZE);
        var next = new BitSet();
        for (int node = nodes.nextSetBit(0); node >= 0; node = nodes.nextSetBit(node + 1)) {
            for (Edge edge : edges.get(node)) {
                if (edge.label() instanceof Regex.Chars chars && chars.set().contains(c)) {
                    next.set(edge.target());
                }
            }
        }
        return closure(next, false, false);
    }

    /** Follows the moves that read nothing, and keeps only the nodes that matter later, so that equal states look equal. */
    private BitSet closure(BitSet nodes, boolean atStart, boolean atEnd) {
        var seen = new BitSet();
        var kept = new BitSet();
        var pending = new ArrayDeque<Integer>(nodes.stream().boxed().toList());
        while (!pending.isEmpty()) {
            grammar.spend(1);
            int node = pending.pop();
            if (seen.get(node)) {
                continue;
            }
            seen.set(node);
            kept.set(node, edges.get(node).isEmpty());
            for (Edge edge : edges.get(node)) {
                Regex label = edge.label();
                if (label == null || (atStart && label == Regex.Anchor.START) || (atEnd && label == Regex.Anchor.END)) {
                    pending.push(edge.target());
                } else if (label != Regex.Anchor.START) {
                    kept.set(node);
                }
            }
        }
        return kept;
    }

    /** Adds the paths of an expression from a node, and returns the node at which they end. */
    private int build(Regex regex, int from) {
        grammar.spend(1);
        if (regex instanceof Regex.Sequence sequence) {
            int at = from;
            for (Regex part : sequence.parts()) {
                at = build(part, at);
            }
            return at;
        }
        int end = node();
        if (regex instanceof Regex.Choice choice) {
            choice.options().forEach(option -> link(build(option, from), null, end));
        } else if (regex instanceof Regex.Repeat repeat) {
            buildRepeat(repeat, from, end);
        } else {
            link(from, regex, end);
        }
        return end;
    }

    private void buildRepeat(Regex.Repeat repeat, int from, int end) {
        int at = from;
        for (int i = 0; i < repeat.min(); i++) {
            at = build(repeat.unit(), at);
        }
        if (repeat.max() == Grammar.UNBOUNDED) {
            at = link(at, null, node());
            link(build(repeat.unit(), at), null, at);
        } else {
            for (int i = repeat.min(); i < repeat.max(); i++) {
                link(at, null, end);
                at = build(repeat.unit(), at);
            }
        }
        link(at, null, end);
    }

    private int link(int from, @Nullable Regex label, int to) {
        edges.get(from).add(new Edge(label, to));
        return to;
    }

    private int node() {
        if (edges.size() == MAX_NODES) {
            throw SchemaException.limit("states for the 'pattern' or the property names of one value", MAX_NODES);
        }
        edges.add(new ArrayList<>());
        return edges.size() - 1;
    }
}
