package dev.baton.frontend.grammar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads back the GBNF text that the converter writes, to draw strings from it and to match strings against it. */
public final class Gbnf {
    private static final Pattern TERM =
            Pattern.compile("\"([^\"]*+)\"|\\[((?:[^]\\\\]++|\\\\.)++)]|(r\\d+)(?:\\{(\\d+),(\\d*)})?|\\|");
    private static final Pattern CHARACTER = Pattern.compile("(-?)(?:\\\\(x..|u.{4}|U.{8})|\\\\(t)|(.))");

    /** After this many choices, a string is brought to its end by the shortest way. */
    private static final int FREE_CHOICES = 300;

    private sealed interface Element {}

    private record Characters(List<int[]> ranges) implements Element {}

    private record Reference(String rule, int min, int max) implements Element {}

    private final Map<String, List<List<Element>>> rules = new HashMap<>();
    private final Map<String, List<Element>> wayOut = new HashMap<>();

    public Gbnf(String text) {
        text.lines().forEach(line -> {
            int assignment = line.indexOf(" ::= ");
            rules.put(line.substring(0, assignment), alternatives(line.substring(assignment + 5)));
        });
        while (wayOut.size() < rules.size()) {
            int before = wayOut.size();
            rules.forEach((name, alternatives) -> alternatives.stream()
                    .filter(elements -> elements.stream()
                            .allMatch(e -> !(e instanceof Reference r) || r.min() == 0 || wayOut.containsKey(r.rule())))
                    .findFirst()
                    .ifPresent(elements -> wayOut.putIfAbsent(name, elements)));
            assertThat(wayOut.size()).as("rules that can end").isGreaterThan(before);
        }
    }

    private static List<List<Element>> alternatives(String body) {
        var alternatives = new ArrayList<List<Element>>(List.of(new ArrayList<>()));
        assertThat(TERM.matcher(body).replaceAll("")).isBlank();
        for (Matcher term = TERM.matcher(body); term.find(); ) {
            List<Element> current = alternatives.get(alternatives.size() - 1);
            if (term.group(1) != null) {
                ranges(term.group(1).replace("-", "\\x2d"))
                        .forEach(range -> current.add(new Characters(List.of(range))));
            } else if (term.group(2) != null) {
                current.add(new Characters(ranges(term.group(2))));
            } else if (term.group(4) != null) {
                int max = term.group(5).isEmpty() ? Grammar.UNBOUNDED : Integer.parseInt(term.group(5));
                current.add(new Reference(term.group(3), Integer.parseInt(term.group(4)), max));
            } else if (term.group(3) != null) {
                current.add(new Reference(term.group(3), 1, 1));
            } else {
                alternatives.add(new ArrayList<>());
            }
        }
        return alternatives;
    }

    private static List<int[]> ranges(String spelled) {
        var ranges = new ArrayList<int[]>();
        for (Matcher next = CHARACTER.matcher(spelled); next.find(); ) {
            int c = next.group(2) != null
                    ? Integer.parseInt(next.group(2).substring(1), 16)
                    : next.group(3) != null ? '\t' : next.group(4).charAt(0);
            if (next.group(1).isEmpty()) {
                ranges.add(new int[] {c, c});
            } else {
                ranges.get(ranges.size() - 1)[1] = c;
            }
        }
        return ranges;
    }

    /** A random string of the language, which favours the ends of ranges and of repetitions. */
    public String sample(Random random) {
        var text = new StringBuilder();
        var pending = new ArrayDeque<Element>(List.of(new Reference("root", 1, 1)));
        for (int choices = 0; !pending.isEmpty(); ) {
            Element element = pending.pop();
            if (element instanceof Characters characters) {
                int[] range = characters
                        .ranges()
                        .get(random.nextInt(characters.ranges().size()));
                text.appendCodePoint(
                        random.nextBoolean() ? range[random.nextInt(2)] : random.nextInt(range[0], range[1] + 1));
            } else if (element instanceof Reference reference) {
                boolean free = choices++ < FREE_CHOICES;
                int extra = free ? random.nextInt(Math.min(reference.max() - reference.min(), 4) + 1) : 0;
                List<List<Element>> alternatives = rules.get(reference.rule());
                for (int i = 0; i < reference.min() + extra; i++) {
                    List<Element> chosen =
                            free ? alternatives.get(random.nextInt(alternatives.size())) : wayOut.get(reference.rule());
                    new ArrayDeque<>(chosen).descendingIterator().forEachRemaining(pending::push);
                }
            }
        }
        return text.toString();
    }

    public boolean matches(String text) {
        int[] input = text.codePoints().toArray();
        return ends(new Reference("root", 1, 1), Set.of(0), input).contains(input.length);
    }

    private Set<Integer> ends(Element element, Set<Integer> starts, int[] input) {
        if (element instanceof Characters characters) {
            return starts.stream()
                    .filter(at -> at < input.length
                            && characters.ranges().stream().anyMatch(r -> r[0] <= input[at] && input[at] <= r[1]))
                    .map(at -> at + 1)
                    .collect(Collectors.toSet());
        }
        var reference = (Reference) element;
        var ends = new HashSet<>(reference.min() == 0 ? starts : Set.<Integer>of());
        Set<Integer> current = starts;
        for (int count = 1; count <= reference.max() && !current.isEmpty(); count++) {
            var next = new HashSet<Integer>();
            for (List<Element> alternative : rules.get(reference.rule())) {
                Set<Integer> reached = current;
                for (Element part : alternative) {
                    reached = ends(part, reached, input);
                }
                next.addAll(reached);
            }
            current = next;
            if (count >= reference.min()) {
                ends.addAll(next);
            }
        }
        return ends;
    }
}
