package dev.baton.engine.source;

import dev.baton.hub.CachedFile;
import dev.baton.hub.Digests;
import dev.baton.hub.ProgressBar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** The SHA-256 of a model's files end to end, remembered for as long as their paths, sizes and times stay the same. */
final class WeightsDigests {
    private final Path folder;
    private final ProgressBar progress;

    WeightsDigests(Path folder, ProgressBar progress) {
        this.folder = folder;
        this.progress = progress;
    }

    String of(List<Path> files) throws IOException {
        Path entry = entry(files);
        var hashed = new AtomicReference<String>();
        try {
            return Files.readString(CachedFile.obtain(entry, partial -> {
                String digest = hash(files);
                hashed.set(digest);
                Files.writeString(partial, digest);
            }));
        } catch (IOException fullOrReadOnlyCache) {
            String digest = hashed.get();
            return digest == null ? hash(files) : digest;
        }
    }

    /** Takes the digest from a download, which saw every byte, so that no start has to read the files for it. */
    void remember(List<Path> files, String digest) {
        try {
            CachedFile.obtain(entry(files), partial -> Files.writeString(partial, digest));
        } catch (IOException e) {
            progress.note("The model's digest cannot be stored, so each start will hash it: " + e);
        }
    }

    private Path entry(List<Path> files) throws IOException {
        var identity = new StringBuilder();
        for (Path file : files) {
            identity.append(List.of(file.toRealPath(), Files.size(file), Files.getLastModifiedTime(file)));
        }
        return folder.resolve(Digests.ofText(identity.toString()));
    }

    private String hash(List<Path> files) throws IOException {
        MessageDigest digest = Digests.sha256();
        for (Path file : files) {
            Digests.add(file, List.of(digest), progress);
        }
        return Digests.finish(digest);
    }
}
