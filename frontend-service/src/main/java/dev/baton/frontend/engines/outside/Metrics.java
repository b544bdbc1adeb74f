package dev.baton.frontend.engines.outside;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a few figures from a page in Prometheus's text format. One that is absent is 0. */
public record Metrics(List<String> lines) {
    public Metrics(String text) {
        this(text.lines().toList());
    }

    /** Over all labels, such as the ranks of a data-parallel engine. */
    public double sum(String name) {
        return samples(name).mapToDouble(Metrics::value).sum();
    }

    public double mean(String name) {
        return samples(name).mapToDouble(Metrics::value).average().orElse(0);
    }

    /** The sum of a label's values, for a metric that tells settings as labels. */
    public long labelSum(String name, String label) {
        Pattern number = Pattern.compile("[{,]" + label + "=\"(\\d{1,15})\"");
        return samples(name)
                .flatMap(line -> number.matcher(line).results())
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }

    private Stream<String> samples(String name) {
        return lines.stream()
                .filter(line -> line.startsWith(name)
                        && line.length() > name.length()
                        && "{ ".indexOf(line.charAt(name.length())) >= 0);
    }

    private static double value(String sample) {
        return Double.parseDouble(sample.substring(sample.lastIndexOf(' ') + 1));
    }
}
