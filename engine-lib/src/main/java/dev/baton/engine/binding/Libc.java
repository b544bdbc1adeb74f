package dev.baton.engine.binding;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;

/** The two things that Java cannot do for itself. */
public final class Libc {
    private static final int STANDARD_ERROR = 2;

    private Libc() {}

    /** Sets a variable that native code reads, unless the user has. */
    public static void setDefaultEnvironment(String name, String value) {
        call("setenv", name, value, 0);
    }

    public static boolean errorsGoToTerminal() {
        return call("isatty", STANDARD_ERROR) == 1;
    }

    private static int call(String function, Object... arguments) {
        return NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                .getFunction(function)
                .invokeInt(arguments);
    }
}
