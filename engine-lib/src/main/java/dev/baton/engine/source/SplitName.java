package dev.baton.engine.source;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The names of a split model's parts: {@code model-00001-of-00003.gguf} and so on. */
final class SplitName {
    private static final Pattern PART = Pattern.compile("(.*)-\\d{5}-of-(?!00000)(\\d{5})\\.gguf");

    private SplitName() {}

    /** All the parts of the model that this file belongs to, in order; the file alone if it is not split. */
    static List<String> parts(String file) {
        Matcher part = PART.matcher(file);
        if (!part.matches()) {
            return List.of(file);
        }
        return IntStream.rangeClosed(1, Integer.parseInt(part.group(2)))
                .mapToObj(i -> String.format(Locale.ROOT, "%s-%05d-of-%s.gguf", part.group(1), i, part.group(2)))
                .toList();
    }

    /** The name without part number and extension. */
    static String stem(String file) {
        Matcher part = PART.matcher(file);
        return part.matches() ? part.group(1) : file.replaceFirst("(?i)\\.gguf$", "");
    }
}
