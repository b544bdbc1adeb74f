package dev.baton.hub;

import java.io.PrintStream;

/** Shows a download or a hash: redrawn in place on a terminal, and a line for each tenth elsewhere. */
public final class ProgressBar {
    static final long MEGABYTE = 1_000_000;

    private static final int WIDTH = 25;

    private final PrintStream out;
    private final boolean terminal;
    private String shown = "";
    private boolean lineOpen;

    public ProgressBar(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    /** Rounded up. */
    static long megabytes(long bytes) {
        return (bytes + MEGABYTE - 1) / MEGABYTE;
    }

    /** A file under a megabyte is over too soon to be worth a line. */
    synchronized void show(String name, long done, long total) {
        if (total < MEGABYTE) {
            return;
        }
        int percent = (int) (100 * done / total);
        if (!terminal) {
            percent -= percent % 10;
        }
        int filled = percent * WIDTH / 100;
        String line = "%s [%s%s] %3d%% of %d MB"
                .formatted(name, "#".repeat(filled), " ".repeat(WIDTH - filled), percent, megabytes(total));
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

    public synchronized void note(String text) {
        endLine();
        out.println(text);
    }
}
