package dev.baton.frontend.startup;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.context.ApplicationContextException;

/** Spring would give a stack trace when the web server cannot have its address, its port or its TLS files. */
final class ServerFailureAnalyzer implements FailureAnalyzer {
    private static final int MAX_CAUSES = 20;

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        List<Throwable> chain = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        for (Throwable cause : chain) {
            if (cause instanceof BindException) {
                // Spring's own account names the setting.
                return null;
            }
            if (cause instanceof PortInUseException taken) {
                return new FailureAnalysis(
                        "Port " + taken.getPort() + " is already in use.",
                        "Stop the process that listens there, or choose another port with server.port (SERVER_PORT).",
                        failure);
            }
        }
        if (!(failure instanceof ApplicationContextException)
                || !String.valueOf(failure.getMessage()).matches(".*(web server|webServer).*")) {
            return null;
        }
        String causes = chain.stream()
                .skip(1)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .distinct()
                .collect(Collectors.joining(": "));
        return new FailureAnalysis(
                "The web server cannot start: " + causes,
                "Check that server.address belongs to this machine, that this user may listen on server.port, and that"
                        + " the files named by server.ssl can be read.",
                failure);
    }
}
