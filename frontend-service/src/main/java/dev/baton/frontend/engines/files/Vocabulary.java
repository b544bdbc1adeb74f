package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.BitSet;

/** The bytes of a model's tokens. Immutable, and no method refuses an id. */
public final class Vocabulary {
    /** A text for a worker to tokenize, without special tokens; see {@link #spellsProbe}. Normalizing leaves it as it is. */
    public static final String PROBE =
            "The relay runner passed 2048 batons: if (x[7] != y) { return a_b->c; } café über 東京 你好 🙂 done.";

    static final byte[] NOTHING = {};

    private final byte[][] bytes;
    private final int size;
    private final BitSet added = new BitSet();
    private final BitSet control = new BitSet();
    private final int[] ends;
    private final int bos;
    private final int eos;
    private final boolean wantsBos;
    private final LeadingSpace leadingSpace;
    private final TokenNames names;
    private final char separator;

    Vocabulary(TokenTable table) {
        bytes = table.bytes();
        size = table.vocabularySize();
        for (AddedToken token : table.added()) {
            added.set(token.id());
            control.set(token.id(), token.control());
        }
        ends = table.ends();
        bos = table.bos();
        eos = table.eos();
        wantsBos = table.wantsBos();
        leadingSpace = table.leadingSpace();
        names = new TokenNames(table.added(), bytes);
        separator = Separator.choose(bytes);
    }

    /** A control token gives its name, and an id without a token nothing. The array is shared; do not change it. */
    public byte[] bytes(int id) {
        return id >= 0 && id < bytes.length ? bytes[id] : NOTHING;
    }

    public boolean isControl(int id) {
        return id >= 0 && control.get(id);
    }

    public boolean endsGeneration(int id) {
        return Arrays.binarySearch(ends, id) >= 0;
    }

    /** In ascending order. */
    public int[] endTokens() {
        return ends.clone();
    }

    /** With control tokens by name, without the spaces that tokenizing adds, and U+FFFD for bytes that are not UTF-8. */
    public String text(int[] ids) {
        var text = new ByteArrayOutputStream();
        for (int i = 0; i < ids.length; i++) {
            byte[] piece = bytes(ids[i]);
            int skipped = piece.length > 0 && piece[0] == ' ' && !isAdded(ids[i]) && getsSpace(ids, i) ? 1 : 0;
            text.write(piece, skipped, piece.length - skipped);
        }
        return text.toString(UTF_8);
    }

    private boolean getsSpace(int[] ids, int index) {
        return switch (leadingSpace) {
            case NEVER -> false;
            case AT_THE_START -> index == 0 || (index == 1 && wantsBos && ids[0] == bos);
            case EVERY_PART -> index == 0 || isAdded(ids[index - 1]);
        };
    }

    private boolean isAdded(int id) {
        return id >= 0 && added.get(id);
    }

    /** Whether an engine's ids for {@link #PROBE} spell it here. If not, the engine has another tokenizer. */
    public boolean spellsProbe(int[] engineIds) {
        String text = text(engineIds);
        // A tokenizer's class in transformers may add a space that its file does not mention.
        return Arrays.stream(engineIds).allMatch(this::isInput) && (text.equals(PROBE) || text.equals(" " + PROBE));
    }

    /** Whether both the tokenizer and the model have this token. */
    boolean isInput(int id) {
        return id < size && bytes(id).length > 0;
    }

    int size() {
        return size;
    }

    String bosText() {
        return new String(bytes(bos), UTF_8);
    }

    String eosText() {
        return new String(bytes(eos), UTF_8);
    }

    /** Ids that begin with the BOS do not get another. */
    int[] withBos(int[] ids) {
        if (!wantsBos || (ids.length > 0 && ids[0] == bos)) {
            return ids;
        }
        int[] opened = new int[ids.length + 1];
        opened[0] = bos;
        System.arraycopy(ids, 0, opened, 1, ids.length);
        return opened;
    }

    TokenNames names() {
        return names;
    }

    char separator() {
        return separator;
    }
}
