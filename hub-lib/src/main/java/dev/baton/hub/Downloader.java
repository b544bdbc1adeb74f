package dev.baton.hub;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Brings files of a repository into a folder, a range at a time, and hashes the bytes as they pass. */
final class Downloader {
    /** What an earlier start left was damaged. As an {@link IOException}, it has {@link CachedFile} remove that. */
    private static final class DamagedPartial extends IOException {
        private static final long serialVersionUID = 1;
    }

    private final HubRepository hub;
    private final long rangeBytes;
    private final ProgressBar progress;

    Downloader(HubRepository hub, long rangeBytes, ProgressBar progress) {
        this.hub = hub;
        this.rangeBytes = rangeBytes;
        this.progress = progress;
    }

    /** Each of {@code joined} gets all the files' bytes, in order. */
    void obtainAll(List<HubFile> files, Path folder, List<MessageDigest> joined) throws IOException {
        try {
            for (int i = 0; i < files.size(); i++) {
                HubFile file = files.get(i);
                List<HubFile> remaining = files.subList(i, files.size());
                var downloaded = new AtomicBoolean();
                Path path = CachedFile.obtain(folder.resolve(file.name()), partial -> {
                    requireSpace(remaining, folder);
                    new Transfer(file, joined).complete(partial);
                    downloaded.set(true);
                });
                if (!downloaded.get() && !joined.isEmpty()) {
                    Digests.add(path, joined, progress);
                }
            }
        } catch (DamagedPartial e) {
            progress.note("What an earlier start downloaded is damaged. Downloading it again.");
            joined.forEach(MessageDigest::reset);
            obtainAll(files, folder, joined);
        }
    }

    private static void requireSpace(List<HubFile> files, Path folder) throws IOException {
        long needed = 0;
        long available = Files.getFileStore(folder).getUsableSpace();
        for (HubFile file : files) {
            Path path = folder.resolve(file.name());
            if (!Files.exists(path)) {
                needed += file.size();
                available += CachedFile.partial(path).toFile().length();
            }
        }
        if (needed > available) {
            throw new IOException("the download needs %d MB, and the disk has room for %d MB"
                    .formatted(ProgressBar.megabytes(needed), available / ProgressBar.MEGABYTE));
        }
    }

    /** One file on its way. The digests always hold exactly the {@link #done} bytes that are on the disk. */
    private final class Transfer {
        private final HubFile file;
        private final MessageDigest checksum;
        private final List<MessageDigest> digests;
        private long done;

        Transfer(HubFile file, List<MessageDigest> joined) {
            this.file = file;
            this.checksum = file.large() ? Digests.sha256() : Digests.gitBlob(file.size());
            this.digests = new ArrayList<>(joined);
            digests.add(checksum);
        }

        void complete(Path partial) throws IOException {
            done = Files.exists(partial) ? Digests.add(partial, digests, progress) : 0;
            boolean resumed = done > 0;
            try (OutputStream out = Files.newOutputStream(partial, CREATE, APPEND)) {
                while (done < file.size()) {
                    hub.retrying(file.path(), () -> done, () -> appendRange(out));
                }
            } catch (UncheckedIOException e) {
                throw e.getCause();
            } finally {
                progress.endLine();
            }
            if (Digests.finish(checksum).equals(file.checksum())) {
                return;
            }
            if (resumed) {
                throw new DamagedPartial();
            }
            Files.delete(partial);
            throw new HubException(
                    "%s of %s arrived with the wrong checksum.".formatted(file.path(), hub.name),
                    "Try again. If it persists, check HF_ENDPOINT and any proxy on the way.");
        }

        private long appendRange(OutputStream out) throws IOException {
            HubRepository.Range range = hub.open(file, done, Math.min(done + rangeBytes, file.size()));
            try (InputStream body = range.body()) {
                body.skipNBytes(done - range.start());
                byte[] buffer = new byte[Digests.BUFFER_BYTES];
                while (done < range.end()) {
                    int count = body.read(buffer, 0, (int) Math.min(buffer.length, range.end() - done));
                    if (count < 0) {
                        throw new IOException("it ended after %d of %d bytes".formatted(done, file.size()));
                    }
                    append(out, buffer, count);
                }
            }
            return done;
        }

        private void append(OutputStream out, byte[] bytes, int count) {
            try {
                out.write(bytes, 0, count);
            } catch (IOException e) {
                // Unchecked, or a full disk would be taken for the network's fault and tried again.
                throw new UncheckedIOException(e);
            }
            digests.forEach(digest -> digest.update(bytes, 0, count));
            done += count;
            progress.show(file.name(), done, file.size());
        }
    }
}
