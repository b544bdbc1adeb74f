package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.hub.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads the files of one folder. Every failure names the file and the cause.
 *
 * @param owner what messages call the folder: its path or its repository
 */
record ModelFolder(Path path, String owner) {
    private static final String COPY_AGAIN = "Copy or download the model's files again.";
    private static final String LFS_POINTER = "version https://git-lfs.";

    /** Python writes {@code Infinity}. A vocabulary's tokens are property names, too many to be worth a shared table. */
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .build())
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    @FunctionalInterface
    private interface Reader<T> {
        T read(InputStream in) throws IOException;
    }

    @FunctionalInterface
    interface ObjectReader<T> {
        /** The parser stands at the object's opening brace. */
        T read(JsonParser parser);
    }

    /** A link to nowhere counts, so that it is reported rather than passed over. */
    private boolean has(ModelFile file) {
        return Files.exists(path.resolve(file.fileName), LinkOption.NOFOLLOW_LINKS);
    }

    void requireTokenizer() {
        if (has(ModelFile.TOKENIZER)) {
            return;
        }
        try (Stream<Path> files = Files.list(path)) {
            throw noTokenizer(
                    owner, files.map(file -> file.getFileName().toString()).toList());
        } catch (IOException e) {
            throw new ModelFilesException(
                    "%s cannot be read: %s.".formatted(owner, e), "Let the frontend's user read it.", e);
        }
    }

    static ModelFilesException noTokenizer(String owner, List<String> files) {
        String problem = owner + " has no tokenizer.json";
        Optional<String> other = files.stream()
                .filter(name -> name.matches(".*tiktoken.*|.*\\.model(\\.v\\d+)?|tekken\\.json|vocab\\.(json|txt)"))
                .sorted()
                .findFirst();
        return other.map(name -> new ModelFilesException(
                        "%s, and its %s is in a format that Baton does not read.".formatted(problem, name),
                        "Convert the tokenizer to tokenizer.json with transformers, and give that folder."))
                .orElseGet(() -> new ModelFilesException(
                        problem + ".", "Give the folder or repository of the model as transformers saves it."));
    }

    /** An empty object if the file is not there. */
    JsonNode json(ModelFile file) {
        return has(file) ? stream(file, JsonParser::<JsonNode>readValueAsTree) : JSON.createObjectNode();
    }

    <T> T stream(ModelFile file, ObjectReader<T> reader) {
        return read(file, in -> {
            try (JsonParser parser = JSON.createParser(in)) {
                if (parser.nextToken() != JsonToken.START_OBJECT) {
                    throw damaged(file, "is not a JSON object");
                }
                return reader.read(parser);
            } catch (JacksonException e) {
                throw damaged(file, "is not JSON: " + e.getOriginalMessage());
            }
        });
    }

    Optional<String> text(ModelFile file) {
        if (!has(file)) {
            return Optional.empty();
        }
        String text = read(
                file,
                in -> UTF_8.newDecoder()
                        .decode(ByteBuffer.wrap(in.readAllBytes()))
                        .toString());
        return Optional.of(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    String digest() {
        var digests = new StringBuilder();
        for (ModelFile file : ModelFile.values()) {
            if (has(file)) {
                MessageDigest digest = Digests.sha256();
                read(file, in -> in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest)));
                digests.append(file.fileName)
                        .append(' ')
                        .append(Digests.finish(digest))
                        .append('\n');
            }
        }
        return Digests.ofText(digests.toString());
    }

    private <T> T read(ModelFile file, Reader<T> reader) {
        Path location = path.resolve(file.fileName);
        try {
            file.requireWithinLimit(Files.size(location), owner);
            if (isLfsPointer(location)) {
                throw failure(file, "is a git-lfs pointer, not the file itself", "Run `git lfs pull` in that folder.");
            }
            try (InputStream in = Files.newInputStream(location)) {
                return reader.read(in);
            }
        } catch (CharacterCodingException e) {
            throw damaged(file, "is not UTF-8");
        } catch (IOException e) {
            throw failure(
                    file, "cannot be read: " + e, "Let the frontend's user read it and, if it is a link, its target.");
        }
    }

    private static boolean isLfsPointer(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(LFS_POINTER.length()), ISO_8859_1).equals(LFS_POINTER);
        }
    }

    ModelFilesException damaged(ModelFile file, String fault) {
        return failure(file, fault, COPY_AGAIN);
    }

    ModelFilesException failure(ModelFile file, String fault, String remedy) {
        return new ModelFilesException("%s of %s %s.".formatted(file.fileName, owner, fault), remedy);
    }
}
