package dev.baton.engine.binding;

import com.sun.jna.Pointer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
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

    private static final ThreadLocal<String> ABORT_ADVICE = ThreadLocal.withInitial(() -> "");

    /** Nothing can stop the abort that follows, but the log can say why it came. */
    @SuppressWarnings("UnnecessaryLambda")
    static final GgmlApi.AbortCallback LAST_WORDS = message ->
            LOG.error("llama.cpp failed a check of its own and ends the process: {}. {}", message, ABORT_ADVICE.get());

    private NativeLog() {}

    /** Runs the call, and logs the advice if llama.cpp aborts in it. */
    public static <T> T advising(String advice, Supplier<T> call) {
        ABORT_ADVICE.set(advice);
        try {
            return call.get();
        } finally {
            ABORT_ADVICE.remove();
        }
    }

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
