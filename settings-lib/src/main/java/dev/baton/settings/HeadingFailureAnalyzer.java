package dev.baton.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.convert.ConverterNotFoundException;

/** Explains a value under a heading, as in {@code alice: KEY}, where Spring would speak of a missing converter. */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class HeadingFailureAnalyzer extends AbstractFailureAnalyzer<BindException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, BindException cause) {
        if (findCause(cause, ConverterNotFoundException.class) == null) {
            return null;
        }
        return Catalogue.load().settings().stream()
                .filter(new GivenName(cause.getName().toString(), false)::isAbove)
                .findFirst()
                .map(under -> new FailureAnalysis(
                        cause.getName() + " is a heading, and cannot have a value.",
                        "Put the value in a setting under it, such as " + under.name() + ".",
                        cause))
                .orElse(null);
    }
}
