package dev.baton.engine.source;

import java.io.PrintStream;

/** Shows a download: redrawn in place on a terminal, and a line for each tenth elsewhere. */
final class ProgressBar {
    private static final int WIDTH = 25;

    private final PrintStream out;
    private final boolean terminal;
    private String shown = "";
    private boolean lineOpen;

    ProgressBar(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    synchronized void show(String name, long done, long total) {
        int percent = (int) (100 * done / total);
        if (!terminal) {
            percent -= percent % 10;
        }
        int filled = percent * WIDTH / 100;
        String line = "%s [%s%s] %3d%% of %d MB"
                .formatted(
                        name, "#".repeat(filled), " ".repeat(WIDTH - filled), percent, (total + 999_999) / 1_000_000);
        if (!line.equals(shown)) {
            shown = line;
            lineOpen = terminal;
            out.print(terminal ? "\r" + line : line + System.lineSeparator());
            out.flush();
        }
    }

    synchronized void endLine() {
        if (lineOpen) {
            out.println();
            lineOpen = false;
        }
    }

    synchronized void note(String text) {
        endLine();
        out.println(text);
    }
}
