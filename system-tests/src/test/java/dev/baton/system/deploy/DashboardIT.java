package dev.baton.system.deploy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import dev.baton.testing.Suite;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the Grafana dashboard and the autoscalers to the series that running services publish. */
class DashboardIT {
    private static final Pattern SELECTOR = Pattern.compile("(baton_\\w+)(?:\\{(.*?)})?");
    private static final Pattern GROUPING = Pattern.compile("by \\((.*?)\\)");

    private static List<String> series;

    @BeforeAll
    static void scrapeAfterAHandOver() {
        Stack stack = Stack.shared();
        Command.start("scripts/test-inference.sh", stack.url()).succeeds();
        series = Stream.concat(Stream.of(stack.frontend()), stack.workers().stream())
                .map(Service::url)
                .flatMap(url ->
                        new Client(url).get("/actuator/prometheus").text().lines())
                .toList();
    }

    static List<String> queries() {
        return Client.JSON
                .readTree(Suite.projectRoot().resolve("docs/grafana-dashboard.json"))
                .findValuesAsString("expr");
    }

    @ParameterizedTest
    @MethodSource("queries")
    void aQueryNamesRealSeriesAndGroupsByTheirLabels(String query) {
        String grouped = GROUPING.matcher(query)
                .results()
                .map(grouping -> grouping.group(1).replace(", ", "=,") + "=")
                .collect(joining(","));
        List<MatchResult> selectors = SELECTOR.matcher(query).results().toList();

        assertThat(selectors).isNotEmpty();
        for (MatchResult selector : selectors) {
            assertPublished(selector.group(1), (selector.group(2) == null ? "" : selector.group(2) + ",") + grouped);
        }
    }

    @Test
    void eachRoleIsScaledByAMetricThatItPublishes() {
        for (String role : List.of("prefill", "decode")) {
            String name = Manifest.of("tcp")
                    .named("HorizontalPodAutoscaler", "baton-" + role + "-tcp")
                    .at("/spec/metrics/0/pods/metric/name")
                    .asString();
            assertPublished(name, "role=\"" + role + "\"");
        }
    }

    private static void assertPublished(String name, String labels) {
        assertThat(series.stream().filter(line -> line.startsWith(name + "{") || line.startsWith(name + " ")))
                .as("%s with %s", name, labels)
                .anyMatch(line -> Stream.of(labels.split(",")).allMatch(line::contains));
    }
}
