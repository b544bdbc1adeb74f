package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Writes a small tokenizer.json, and tokenizes as an engine with that file might. Ids below 256 are single bytes. */
public final class TinyTokenizer {
    final ObjectNode file;
    private final List<String> names = new ArrayList<>();
    private final List<byte[]> spellings = new ArrayList<>();

    private TinyTokenizer(String json) {
        file = (ObjectNode) json(json);
    }

    public static TinyTokenizer byteLevel() {
        var tokenizer = new TinyTokenizer(
                "{'model': {'type': 'BPE', 'merges': [['a', 'b']]}, 'normalizer': null, 'decoder': {'type': 'ByteLevel'}}");
        for (int b = 0; b < 256; b++) {
            int shift = b <= 0x20 ? 0x100 : b >= 0x7F && b <= 0xA0 ? 0xA2 : b == 0xAD ? 0x96 : 0;
            tokenizer.piece(Character.toString(b + shift), new byte[] {(byte) b});
        }
        return tokenizer;
    }

    static TinyTokenizer sentencePiece() {
        var tokenizer = new TinyTokenizer("""
                {'model': {'type': 'BPE', 'byte_fallback': true},
                 'decoder': {'type': 'Sequence', 'decoders': [
                   {'type': 'Replace', 'pattern': {'String': '▁'}, 'content': ' '}, {'type': 'ByteFallback'},
                   {'type': 'Fuse'}, {'type': 'Strip', 'content': ' ', 'start': 1, 'stop': 0}]}}""");
        for (int b = 0; b < 256; b++) {
            tokenizer.piece("<0x%02X>".formatted(b), new byte[] {(byte) b});
        }
        return tokenizer;
    }

    /** With single quotes for double ones. */
    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text.replace('\'', '"'));
    }

    TinyTokenizer with(String section, String json) {
        file.set(section, json(json));
        return this;
    }

    TinyTokenizer piece(String name, String text) {
        return piece(name, text.getBytes(UTF_8));
    }

    private TinyTokenizer piece(String name, byte[] spelling) {
        file.withObject("/model/vocab").put(name, names.size());
        names.add(name);
        spellings.add(spelling);
        return this;
    }

    public TinyTokenizer control(String... added) {
        return add(true, added);
    }

    TinyTokenizer markup(String... added) {
        return add(false, added);
    }

    private TinyTokenizer add(boolean special, String... added) {
        for (String name : added) {
            file.withArray("/added_tokens")
                    .addObject()
                    .put("id", names.size())
                    .put("content", name)
                    .put("special", special);
            names.add(name);
            spellings.add(name.getBytes(UTF_8));
        }
        return this;
    }

    int id(String name) {
        return names.lastIndexOf(name);
    }

    int[] ids(String... tokens) {
        return Arrays.stream(tokens).mapToInt(this::id).toArray();
    }

    /** Takes the longest token at each place, so every name becomes its token. */
    int[] encode(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        IntStream.Builder ids = IntStream.builder();
        int at = 0;
        while (at < bytes.length) {
            int best = Byte.toUnsignedInt(bytes[at]);
            for (int id = 256; id < spellings.size(); id++) {
                byte[] token = spellings.get(id);
                int end = Math.min(at + token.length, bytes.length);
                if (token.length >= spellings.get(best).length
                        && Arrays.equals(token, 0, token.length, bytes, at, end)) {
                    best = id;
                }
            }
            ids.add(best);
            at += spellings.get(best).length;
        }
        return ids.build().toArray();
    }

    /** The others are pairs of a file's name and its contents, with single quotes for double ones */
    public ModelFiles load(Path folder, String... others) {
        try {
            Files.writeString(folder.resolve("tokenizer.json"), file.toString());
            for (int i = 0; i < others.length; i += 2) {
                Files.writeString(folder.resolve(others[i]), others[i + 1].replace('\'', '"'));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ModelFiles.load(folder.toString());
    }
}
