package dev.baton.hub;

/** A file of a repository. A large file's checksum is its SHA-256, and a small one's is its Git object id. */
public record HubFile(String path, long size, String checksum, boolean large) {
    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
