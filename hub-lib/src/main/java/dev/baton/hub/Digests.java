package dev.baton.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Hashes of texts and files, in hexadecimal. */
public final class Digests {
    static final int BUFFER_BYTES = 1 << 18;

    private Digests() {}

    public static MessageDigest sha256() {
        return start("SHA-256");
    }

    /** With a file's contents added, its Git object id. */
    static MessageDigest gitBlob(long size) {
        MessageDigest digest = start("SHA-1");
        digest.update(("blob " + size + "\0").getBytes(UTF_8));
        return digest;
    }

    private static MessageDigest start(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    public static String ofText(String text) {
        MessageDigest digest = sha256();
        digest.update(text.getBytes(UTF_8));
        return finish(digest);
    }

    /** Short enough for a name in the cache. */
    public static String shortOfText(String text) {
        return ofText(text).substring(0, 16);
    }

    /** Reads the file once, into all the digests, and returns its length. */
    public static long add(Path file, List<MessageDigest> digests, ProgressBar progress) throws IOException {
        String label = "Hashing " + file.getFileName();
        long size = Files.size(file);
        byte[] buffer = new byte[BUFFER_BYTES];
        long done = 0;
        try (InputStream in = Files.newInputStream(file)) {
            while (done < size) {
                int count = in.read(buffer);
                if (count < 0) {
                    throw new IOException(file + " shrank while it was read");
                }
                for (MessageDigest digest : digests) {
                    digest.update(buffer, 0, count);
                }
                done += count;
                progress.show(label, Math.min(done, size), size);
            }
        } finally {
            progress.endLine();
        }
        return done;
    }
}
