package dev.baton.system.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The JSON objects of a stream, either server-sent events or one a line. Closing it hangs up. */
public final class Lines implements AutoCloseable {
    private final InputStream body;
    private final BufferedReader reader;

    Lines(InputStream body) {
        this.body = body;
        this.reader = new BufferedReader(new InputStreamReader(body, UTF_8));
    }

    /** Null at the end. */
    public JsonNode next() {
        try {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                String data = line.startsWith("data: ") ? line.substring("data: ".length()) : line;
                if (data.startsWith("{")) {
                    return Client.JSON.readTree(data);
                }
            }
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<JsonNode> rest() {
        var all = new ArrayList<JsonNode>();
        for (JsonNode next = next(); next != null; next = next()) {
            all.add(next);
        }
        return all;
    }

    @Override
    public void close() {
        try {
            body.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
