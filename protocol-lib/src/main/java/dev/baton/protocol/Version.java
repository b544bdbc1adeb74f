package dev.baton.protocol;

/** Prints {@code baton --version}: the release, from the jar's manifest, and the protocol that its services speak. */
public final class Version {
    private Version() {}

    public static void main(String[] args) {
        System.out.println("baton " + Version.class.getPackage().getImplementationVersion() + " (protocol version "
                + WorkerApi.VERSION + ")");
    }
}
