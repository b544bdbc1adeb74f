package dev.baton.engine.source;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.baton.engine.EngineException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Lists and downloads the files on the main branch of one repository. */
final class HubRepository {
    private static final int MAX_FAILURES = 4;
    private static final int PAUSE_MILLIS = 300;
    private static final int MAX_PAGES = 20;
    private static final int MAX_PAGE_BYTES = 8 << 20;
    private static final long SHOWN_FROM_BYTES = 1_000_000;
    private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"next\"");

    /** A large file's checksum is its SHA-256, and a small one's is its Git object id. */
    record File(String path, long size, String checksum, boolean large) {
        String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    @FunctionalInterface
    private interface Attempt<T> {
        T run() throws IOException;
    }

    private record Page(JsonNode entries, String links) {}

    final String name;
    final ProgressBar progress;
    private final HubHttp http;

    HubRepository(String name, HubHttp http, ProgressBar progress) {
        this.name = name;
        this.http = http;
        this.progress = progress;
    }

    List<File> list() throws IOException {
        var files = new ArrayList<File>();
        URI next = URI.create(http.address("/api/models/" + name + "/tree/main") + "?recursive=true");
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            URI address = next;
            Page page = retrying("the list of files", () -> 0, () -> page(address));
            for (JsonNode entry : page.entries()) {
                if (entry.path("type").asString("").equals("file")) {
                    boolean large = entry.hasNonNull("lfs");
                    files.add(new File(
                            entry.path("path").asString(""),
                            entry.path("size").asLong(0),
                            (large ? entry.path("lfs") : entry).path("oid").asString(""),
                            large));
                }
            }
            Matcher link = NEXT_PAGE.matcher(page.links());
            if (!link.find()) {
                return files;
            }
            next = HubHttp.follow(address, link.group(1));
        }
        throw new EngineException(name + " has too many files to list.", "Download the model, and give its path.");
    }

    private Page page(URI address) throws IOException {
        HttpURLConnection response = http.get(address, 0);
        try (InputStream body = response.getInputStream()) {
            return new Page(
                    JsonMapper.shared().readTree(body.readNBytes(MAX_PAGE_BYTES)),
                    String.valueOf(response.getHeaderField("Link")));
        } catch (JacksonException e) {
            throw new IOException("the answer is not JSON", e);
        }
    }

    /** Downloads the file into the folder unless it is there, going on from where an earlier try stopped. */
    Path download(File file, Path folder) throws IOException {
        return CachedFile.obtain(folder.resolve(file.name()), partial -> {
            boolean resumed = Files.exists(partial);
            if (!fetchAndVerify(file, partial) && !(resumed && fetchAndVerify(file, partial))) {
                throw new EngineException(
                        "%s of %s arrived with the wrong checksum.".formatted(file.path(), name),
                        "Try again. If it persists, check HF_ENDPOINT and any proxy on the way.");
            }
        });
    }

    private boolean fetchAndVerify(File file, Path partial) throws IOException {
        long missing = file.size() - partial.toFile().length();
        try (FileChannel out = FileChannel.open(partial, CREATE, WRITE)) {
            if (missing > Files.getFileStore(partial).getUsableSpace()) {
                throw new IOException("the disk lacks %d bytes for %s".formatted(missing, file.name()));
            }
            retrying(file.path(), () -> partial.toFile().length(), () -> append(file, out));
        } finally {
            progress.endLine();
        }
        String checksum = file.large()
                ? Digests.of("SHA-256", "", List.of(partial))
                : Digests.of("SHA-1", "blob " + file.size() + "\0", List.of(partial));
        if (!checksum.equals(file.checksum())) {
            Files.delete(partial);
            return false;
        }
        return true;
    }

    private long append(File file, FileChannel out) throws IOException {
        if (out.size() >= file.size()) {
            return out.size();
        }
        HttpURLConnection response = http.get(http.address("/" + name + "/resolve/main/" + file.path()), out.size());
        // A server may ignore the range and send everything.
        long done = response.getResponseCode() == HttpURLConnection.HTTP_PARTIAL ? out.size() : 0;
        try (InputStream body = response.getInputStream()) {
            byte[] buffer = new byte[1 << 18];
            while (done < file.size()) {
                int count = body.read(buffer, 0, (int) Math.min(buffer.length, file.size() - done));
                if (count < 0) {
                    throw new IOException("it ended after %d of %d bytes".formatted(done, file.size()));
                }
                for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, count); bytes.hasRemaining(); ) {
                    done += out.write(bytes, done);
                }
                if (file.size() >= SHOWN_FROM_BYTES) {
                    progress.show(file.name(), done, file.size());
                }
            }
        }
        return done;
    }

    /** Gives up after some failures in a row that brought nothing new. */
    private <T> T retrying(String what, LongSupplier received, Attempt<T> attempt) throws IOException {
        int failures = 0;
        while (true) {
            long before = received.getAsLong();
            try {
                return attempt.run();
            } catch (IOException e) {
                failures = received.getAsLong() > before ? 0 : failures + 1;
                if (failures == MAX_FAILURES) {
                    throw new EngineException(
                            "Downloading %s of %s from %s failed: %s.".formatted(what, name, http.host(), e),
                            "Check the network and start again; the download will resume. Or give a GGUF's path.",
                            e);
                }
            }
            try {
                Thread.sleep((long) PAUSE_MILLIS * failures);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
    }
}
