package dev.baton.hub;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Lists and reads the files on the main branch of one repository. */
final class HubRepository {
    private static final int MAX_PAGES = 20;
    private static final int MAX_PAGE_BYTES = 8 << 20;
    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18}|\\*)");
    private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"next\"");

    /** A file's bytes from {@code start} up to but without {@code end}. */
    record Range(long start, long end, InputStream body) {}

    private record Page(JsonNode entries, String links) {}

    final String name;
    private final HubHttp http;
    private final Retries retries;

    HubRepository(String name, HubHttp http, Retries retries) {
        this.name = name;
        this.http = http;
        this.retries = retries;
    }

    List<HubFile> list() throws IOException {
        var files = new ArrayList<HubFile>();
        URI next = URI.create(http.address("/api/models/" + name + "/tree/main") + "?recursive=true");
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            URI address = next;
            Page page = retrying("the list of files", () -> 0, () -> page(address));
            for (JsonNode entry : page.entries()) {
                if (entry.path("type").asString("").equals("file")) {
                    boolean large = entry.hasNonNull("lfs");
                    files.add(new HubFile(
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
        throw new HubException(name + " has too many files to list.", "Download the model, and give its path.");
    }

    private Page page(URI address) throws IOException {
        HttpURLConnection response = http.get(address, Map.of());
        try (InputStream body = response.getInputStream()) {
            return new Page(
                    JsonMapper.shared().readTree(body.readNBytes(MAX_PAGE_BYTES)),
                    String.valueOf(response.getHeaderField("Link")));
        } catch (JacksonException e) {
            throw new IOException("the answer is not JSON", e);
        }
    }

    /** Asks for a range. The answer has the byte at {@code start}, but a server may send more or less around it. */
    Range open(HubFile file, long start, long end) throws IOException {
        HttpURLConnection response = http.get(
                http.address("/" + name + "/resolve/main/" + file.path()),
                Map.of("Range", "bytes=" + start + "-" + (end - 1)));
        if (response.getResponseCode() == HttpURLConnection.HTTP_OK) {
            return new Range(0, file.size(), response.getInputStream());
        }
        String header = response.getHeaderField("Content-Range");
        Matcher sent = CONTENT_RANGE.matcher(String.valueOf(header));
        if (!sent.matches() || Long.parseLong(sent.group(1)) > start || Long.parseLong(sent.group(2)) < start) {
            response.disconnect();
            throw new IOException("asked from byte %d, it sent the range %s".formatted(start, header));
        }
        if (!sent.group(3).equals("*") && Long.parseLong(sent.group(3)) != file.size()) {
            response.disconnect();
            throw new HubException(
                    "%s of %s has changed on the hub since it was listed.".formatted(file.path(), name),
                    "Start again, to download the new file.");
        }
        return new Range(
                Long.parseLong(sent.group(1)),
                Math.min(Long.parseLong(sent.group(2)) + 1, file.size()),
                response.getInputStream());
    }

    <T> T retrying(String what, LongSupplier received, Retries.Attempt<T> attempt) {
        return retries.run("Downloading %s of %s from %s".formatted(what, name, http.host()), received, attempt);
    }
}
