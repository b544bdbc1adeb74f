package dev.baton.system.chaos;

import dev.baton.system.stack.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a process holds, as Linux tells it. */
record Footprint(long residentMib, int descriptors) {
    static Footprint of(Service service) {
        Path process = Path.of("/proc", Long.toString(service.pid()));
        try {
            String resident =
                    Files.readString(process.resolve("status")).replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1");
            return new Footprint(
                    Long.parseLong(resident) / 1024,
                    process.resolve("fd").toFile().list().length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
