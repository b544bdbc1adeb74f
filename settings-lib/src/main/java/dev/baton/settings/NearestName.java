package dev.baton.settings;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses which name was meant. Case and punctuation count for nothing. */
final class NearestName {
    private static final double END_WEIGHT = 0.5;

    /** For a setting of one model or tenant, when the given name says nothing of models or tenants. */
    private static final double MAP_COST = 0.5;

    /** llama-server's names, which are spelt nothing like ours. */
    private static final Map<String, String> FOREIGN = Map.of(
            "ctx size", "context",
            "n ctx", "context",
            "parallel", "max sequences",
            "ubatch size", "chunk tokens",
            "batch size", "chunk tokens",
            "cache type k", "kv type",
            "cache type v", "kv type",
            "cache ram", "cache size");

    private NearestName() {}

    /** The distance between the ends counts as well, so that {@code baton.threads} finds {@code baton.engine.threads}. */
    static Setting among(List<Setting> settings, String given) {
        List<String> words = translated(words(given));
        return settings.stream()
                .min(Comparator.comparingDouble(setting -> {
                    String name = setting.name();
                    String end = name.substring(name.lastIndexOf('.') + 1).replace("-", "");
                    return distance(String.join("", words), String.join("", words(name)))
                            + END_WEIGHT * endDistance(words, end)
                            + (isInUnnamedMap(name, words) ? MAP_COST : 0);
                }))
                .orElseThrow();
    }

    private static boolean isInUnnamedMap(String name, List<String> given) {
        List<String> elements = List.of(name.split("\\."));
        int key = elements.indexOf(Setting.MAP_KEY);
        return key > 0 && given.stream().noneMatch(word -> distance(word, elements.get(key - 1)) < MAP_COST);
    }

    private static List<String> translated(List<String> words) {
        for (int start = 0; start < words.size(); start++) {
            String ours = FOREIGN.get(String.join(" ", words.subList(start, words.size())));
            if (ours != null) {
                return words(String.join(" ", words.subList(0, start)) + " " + ours);
            }
        }
        return words;
    }

    /** The nearer of two whole names, and the first if they are as near. */
    static String nearer(String first, String second, String given) {
        String letters = String.join("", words(given));
        return distance(letters, String.join("", words(second))) < distance(letters, String.join("", words(first)))
                ? second
                : first;
    }

    /** In an environment variable nothing shows where the last element starts, so every start is tried. */
    private static double endDistance(List<String> words, String end) {
        return IntStream.range(0, words.size())
                .mapToDouble(start -> distance(String.join("", words.subList(start, words.size())), end))
                .min()
                .orElse(1);
    }

    /** From 0 for equal texts to 1 for those with nothing in common. */
    private static double distance(String one, String other) {
        return (double) LevenshteinDistance.getDefaultInstance().apply(one, other)
                / Math.max(one.length(), other.length());
    }

    /** Without "baton", which says nothing, and without a list's index. */
    private static List<String> words(String name) {
        return Arrays.stream(name.toLowerCase(Locale.ROOT).split("[^a-z0-9]+"))
                .filter(word -> !word.matches("baton|\\d*"))
                .toList();
    }
}
