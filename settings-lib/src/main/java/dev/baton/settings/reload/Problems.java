package dev.baton.settings.reload;

import dev.baton.settings.HeadingFailureAnalyzer;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.NestedExceptionUtils;

/** Why settings were refused, in one line that quotes no secret. */
final class Problems {
    private Problems() {}

    static String describe(RuntimeException failure) {
        FailureAnalysis analysis = failure instanceof FailureAnalyzedException told
                ? told.analysis()
                : new HeadingFailureAnalyzer().analyze(failure);
        if (analysis != null) {
            return analysis.getDescription() + " " + analysis.getAction();
        }
        String cause = NestedExceptionUtils.getMostSpecificCause(failure).getMessage();
        return failure instanceof BindException bad && bad.getProperty() != null
                ? bad.getProperty().getName() + " is not valid: " + cause
                : String.valueOf(cause);
    }
}
