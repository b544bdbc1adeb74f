package dev.baton.transfer.tool;

import dev.baton.transfer.Availability;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.engine.TransferEngine;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** Shows which transports work here, and how fast. */
@Command(name = "transfer.sh", description = "Checks Baton's transports.", subcommands = BenchCommand.class)
public final class TransferTool {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli injects it.
    CommandSpec spec;

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showLogName", "false");
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new TransferTool()).setExecutionExceptionHandler((failure, command, parsed) -> {
            String message = TransferException.from(failure, TransferException.Kind.UNAVAILABLE)
                    .getMessage();
            command.getErr().println("error: " + message);
            return CommandLine.ExitCode.SOFTWARE;
        });
    }

    @Command(description = "Lists each backend with its devices and limits, or why it is unusable.")
    void probe() {
        PrintWriter out = spec.commandLine().getOut();
        for (Availability backend :
                TransferEngine.probe(TransferConfig.builder().build())) {
            out.printf("%-9s %s%n", backend.transport(), backend.usable() ? "usable" : "unusable");
            backend.details().forEach(line -> out.printf("%-9s   %s%n", "", line));
        }
        out.flush();
    }
}
