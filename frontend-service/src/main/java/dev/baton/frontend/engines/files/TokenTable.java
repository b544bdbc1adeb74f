package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins what the tokenizer and the settings say about each token. It lives only until a {@link Vocabulary} is made. */
final class TokenTable {
    static final int NONE = -1;

    private final TokenizerFile tokenizer;
    private final ModelConfig settings;
    private final TreeMap<Integer, AddedToken> added = new TreeMap<>();

    TokenTable(TokenizerFile tokenizer, ModelConfig settings) {
        this.tokenizer = tokenizer;
        this.settings = settings;
        Stream.concat(tokenizer.added.stream(), settings.addedTokens().stream())
                .forEach(token -> added.merge(token.id(), token, AddedToken::and));
        // A model that pads with an ordinary character must still be able to write it.
        Set<String> special = settings.specialNames()
                .filter(name -> name.codePointCount(0, name.length()) > 1)
                .collect(toSet());
        for (int id = 0; id < tokenizer.pieces.size(); id++) {
            String piece = tokenizer.pieces.get(id);
            if (piece != null && special.contains(piece)) {
                added.putIfAbsent(id, new AddedToken(id, piece, true, true));
            }
        }
    }

    Collection<AddedToken> added() {
        return added.values();
    }

    private int count() {
        return Math.max(tokenizer.pieces.size(), added.isEmpty() ? 0 : added.lastKey() + 1);
    }

    int vocabularySize() {
        return settings.vocabularySize().orElse(count());
    }

    byte[][] bytes() {
        Spelling spelling = tokenizer.spelling();
        byte[][] bytes = new byte[count()][];
        Arrays.setAll(bytes, id -> {
            String piece = id < tokenizer.pieces.size() ? tokenizer.pieces.get(id) : null;
            AddedToken token = added.get(id);
            if (token != null && token.control()) {
                return token.name().getBytes(UTF_8);
            }
            if (token != null && !token.name().equals(piece)) {
                return spelling.ofAdded(token.name());
            }
            return piece == null ? Vocabulary.NOTHING : spelling.ofPiece(piece);
        });
        return bytes;
    }

    LeadingSpace leadingSpace() {
        return tokenizer.leadingSpace();
    }

    int bos() {
        return inRole("bos_token", settings.tokenName("bos_token").or(tokenizer::opener));
    }

    int eos() {
        return inRole("eos_token", settings.tokenName("eos_token"));
    }

    boolean wantsBos() {
        return bos() != NONE
                && settings.addsBos()
                        .orElseGet(() -> tokenizer.opener().map(this::id).orElse(NONE) == bos());
    }

    /** Engines differ in which file they believe, so a token ends an answer if any file says so. */
    int[] ends() {
        return IntStream.concat(IntStream.of(eos()), settings.tokenIds("eos_token"))
                .filter(this::exists)
                .distinct()
                .sorted()
                .toArray();
    }

    private int inRole(String role, Optional<String> name) {
        return name.map(this::id)
                .orElseGet(() ->
                        settings.tokenIds(role).filter(this::exists).findFirst().orElse(NONE));
    }

    private boolean exists(int id) {
        return id >= 0 && id < Math.max(count(), vocabularySize());
    }

    private int id(String name) {
        return added.values().stream()
                .filter(token -> token.name().equals(name))
                .map(AddedToken::id)
                .findFirst()
                .orElseGet(() -> name.isEmpty() ? NONE : tokenizer.pieces.indexOf(name));
    }
}
