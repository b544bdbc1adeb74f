package dev.baton.frontend.tools;

import java.util.function.Consumer;

/** Passes text on as it comes, but holds back what may become a marker, together with the whitespace before it. */
final class MarkerScanner {
    static final int MAX_HELD_SPACE = 256;

    private final String marker;
    private final Consumer<CharSequence> sink;
    private final StringBuilder space = new StringBuilder();
    private int matched;

    /** The marker's first character must not occur in it again, and must not be whitespace. */
    MarkerScanner(String marker, Consumer<CharSequence> sink) {
        this.marker = marker;
        this.sink = sink;
    }

    /** Returns whether this character completes the marker. What is held is then for the caller to take. */
    boolean accept(char c) {
        if (matched > 0 && c != marker.charAt(matched)) {
            sink.accept(take());
        }
        if (c == marker.charAt(matched)) {
            return ++matched == marker.length();
        } else if (Character.isWhitespace(c) && space.length() < MAX_HELD_SPACE) {
            space.append(c);
        } else {
            sink.accept(take() + c);
        }
        return false;
    }

    boolean holdsOnlySpace() {
        return matched == 0;
    }

    /** Gives up what is held. */
    String take() {
        String held = space + marker.substring(0, matched);
        space.setLength(0);
        matched = 0;
        return held;
    }
}
