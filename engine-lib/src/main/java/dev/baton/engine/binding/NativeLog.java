package dev.baton.engine.binding;

import com.sun.jna.Pointer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends llama.cpp's log to SLF4J, and keeps the last errors of each thread, since its functions return only null. */
public final class NativeLog {
    static final int LEVEL_ERROR = 4;
    private static final int MAX_KEPT_ERRORS = 4;
    private static final Logger LOG = LoggerFactory.getLogger("llama.cpp");
    private static final ThreadLocal<Deque<String>> ERRORS = ThreadLocal.withInitial(ArrayDeque::new);

    /** A constant, because native code calls it for as long as the process lives. */
    @SuppressWarnings("UnnecessaryLambda")
    static final LlamaApi.LogCallback CALLBACK = (level, text, userData) -> record(level, text);

    private NativeLog() {}

    private static void record(int level, Pointer text) {
        if (level != LEVEL_ERROR && !LOG.isDebugEnabled()) {
            return;
        }
        String line = text.getString(0, "UTF-8").strip();
        LOG.debug("{}", line);
        if (level == LEVEL_ERROR) {
            Deque<String> errors = ERRORS.get();
            if (errors.size() == MAX_KEPT_ERRORS) {
                errors.removeFirst();
            }
            errors.addLast(line);
        }
    }

    /** The errors that calls on this thread have logged since the last call of this method. */
    public static String takeErrors() {
        Deque<String> errors = ERRORS.get();
        String joined = errors.isEmpty() ? "llama.cpp gave no reason" : String.join("; ", errors);
        errors.clear();
        return joined;
    }
}
