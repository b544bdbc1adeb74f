package dev.baton.engine.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Hashes of files, in hexadecimal. */
final class Digests {
    private Digests() {}

    /** The SHA-256 of the files end to end, remembered for as long as their paths, sizes and times stay the same. */
    static String ofWeights(List<Path> files, Path folder) throws IOException {
        var identity = new StringBuilder();
        for (Path file : files) {
            identity.append(List.of(file.toRealPath(), Files.size(file), Files.getLastModifiedTime(file)));
        }
        try {
            return Files.readString(CachedFile.obtain(
                    folder.resolve(ofText(identity.toString())),
                    partial -> Files.writeString(partial, of("SHA-256", "", files))));
        } catch (IOException readOnlyCache) {
            return of("SHA-256", "", files);
        }
    }

    static String ofText(String text) throws IOException {
        return of("SHA-256", text, List.of());
    }

    static String of(String algorithm, String prefix, List<Path> files) throws IOException {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        digest.update(prefix.getBytes(UTF_8));
        byte[] buffer = new byte[1 << 16];
        for (Path file : files) {
            try (InputStream in = Files.newInputStream(file)) {
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    digest.update(buffer, 0, count);
                }
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
