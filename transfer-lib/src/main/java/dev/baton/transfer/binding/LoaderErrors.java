package dev.baton.transfer.binding;

/** Finds the dynamic loader's own words in JNA's account of everything that it tried. */
public final class LoaderErrors {
    private LoaderErrors() {}

    public static String causeOf(UnsatisfiedLinkError failure) {
        String message = String.valueOf(failure.getMessage());
        return message.lines().skip(1).findFirst().orElse(message);
    }
}
