package dev.baton.worker.blocks;

import dev.baton.worker.cache.BlockMemory;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Seals and opens blocks with AES-256-GCM. For one thread. A sealed block's header and body, big-endian:
 *
 * <pre>
 *  0         4        12      16     24     56                             108   124
 *  | version | ticket | epoch | size | salt | the BlockHeader's own fields | tag |
 *  |&lt;----- the label, in the clear -------&gt;|&lt;--------- piece 0 ---------------&gt;|
 *
 *  | 64 KiB of the payload | tag | 64 KiB | tag | ... | the rest | tag |
 *  |&lt;-------- piece 1 ---------&gt;|&lt;- piece 2 -&gt;|
 * </pre>
 *
 * <p>Each sealing draws a new salt, and has the key HMAC-SHA256(the ticket's key, salt). A piece's nonce is its number.
 * So no nonce repeats under a key, however many senders use one ticket. The label is every piece's associated data.
 *
 * <p>Pieces let a block of any size pass through two small arrays, where the JDK's cipher is fastest and no peer can
 * change the bytes between their check and their use.
 */
final class BlockCipher {
    static final int PIECE_BYTES = 64 << 10;
    static final int KEY_BYTES = 32;

    private static final int VERSION = 3;
    private static final int TAG_BYTES = 16;
    private static final int SALT_OFFSET = 24;
    private static final int LABEL_BYTES = SALT_OFFSET + KEY_BYTES;
    private static final int HEADER_BYTES = LABEL_BYTES + BlockHeader.FIELD_BYTES + TAG_BYTES;

    /** Past the count of calls at which the JVM compiles a method for speed. */
    private static final int WARM_UP_CALLS = 20_000;

    private final BlockMemory memory;
    private final SecureRandom random = new SecureRandom();
    private final byte[] plain = new byte[PIECE_BYTES];
    private final byte[] sealed = new byte[PIECE_BYTES + TAG_BYTES];
    private final Cipher cipher;

    /** What a sealed block says of itself. Anyone may have written it, until the block has been opened. */
    record Label(long ticket, int epoch, long payloadBytes) {
        /** Null unless these are the header and the body's size of a sealed block. */
        static @Nullable Label parse(byte[] header, long bodyBytes) {
            ByteBuffer in = ByteBuffer.wrap(header);
            if (header.length != HEADER_BYTES || in.getInt() != VERSION) {
                return null;
            }
            var label = new Label(in.getLong(), in.getInt(), in.getLong());
            long size = label.payloadBytes;
            return size >= 0 && size <= bodyBytes && bodyBytes(size) == bodyBytes ? label : null;
        }
    }

    BlockCipher(BlockMemory memory) {
        this.memory = memory;
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has AES-GCM", e);
        }
    }

    static long bodyBytes(long payloadBytes) {
        return payloadBytes + (payloadBytes + PIECE_BYTES - 1) / PIECE_BYTES * TAG_BYTES;
    }

    /** A key that tells nothing of the parent key, or of the key for any other name. */
    static byte[] derive(byte[] parent, ByteBuffer name) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(parent, mac.getAlgorithm()));
            mac.update(name);
            return mac.doFinal();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has HMAC-SHA256", e);
        }
    }

    /** Writes {@link #bodyBytes} bytes at the address {@code body}, and returns the header that goes with them. */
    byte[] seal(byte[] ticketKey, BlockHeader fields, long payload, long size, long body) {
        byte[] salt = new byte[KEY_BYTES];
        random.nextBytes(salt);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .putInt(VERSION)
                .putLong(fields.ticket())
                .putInt(fields.epoch())
                .putLong(size)
                .put(salt);
        SecretKey key = blockKey(ticketKey, header.array());
        fields.write(ByteBuffer.wrap(plain));
        header.put(sealed, 0, encrypt(key, header.array(), 0, BlockHeader.FIELD_BYTES));
        for (long at = 0; at < size; at += PIECE_BYTES) {
            int count = (int) Math.min(PIECE_BYTES, size - at);
            memory.view(payload + at, count).get(plain, 0, count);
            int length = encrypt(key, header.array(), 1 + at / PIECE_BYTES, count);
            memory.view(body + bodyBytes(at), length).put(sealed, 0, length);
        }
        return header.array();
    }

    /** Writes the label's {@code size} bytes at the address {@code payload}. Null if any bit of the block has changed. */
    @Nullable
    BlockHeader open(byte[] ticketKey, byte[] header, long body, long size, long payload) {
        SecretKey key = blockKey(ticketKey, header);
        System.arraycopy(header, LABEL_BYTES, sealed, 0, HEADER_BYTES - LABEL_BYTES);
        if (!decrypt(key, header, 0, BlockHeader.FIELD_BYTES)) {
            return null;
        }
        BlockHeader fields = BlockHeader.read(ByteBuffer.wrap(plain));
        for (long at = 0; at < size; at += PIECE_BYTES) {
            int count = (int) Math.min(PIECE_BYTES, size - at);
            memory.view(body + bodyBytes(at), count + TAG_BYTES).get(sealed, 0, count + TAG_BYTES);
            if (!decrypt(key, header, 1 + at / PIECE_BYTES, count)) {
                return null;
            }
            memory.view(payload + at, count).put(plain, 0, count);
        }
        return fields;
    }

    /**
     * The JVM uses the processor's AES instructions only in methods that have been called often, and is some 50 times
     * slower until then. Real blocks would take a gigabyte to get there; tiny ones take a tenth of a second.
     */
    void warmUp() {
        byte[] label = new byte[LABEL_BYTES];
        SecretKey key = blockKey(new byte[KEY_BYTES], label);
        for (int piece = 0; piece < WARM_UP_CALLS; piece++) {
            encrypt(key, label, piece, BlockHeader.FIELD_BYTES + piece % 64);
            decrypt(key, label, piece, BlockHeader.FIELD_BYTES + piece % 64);
        }
    }

    private static SecretKey blockKey(byte[] ticketKey, byte[] header) {
        return new SecretKeySpec(derive(ticketKey, ByteBuffer.wrap(header, SALT_OFFSET, KEY_BYTES)), "AES");
    }

    private int encrypt(SecretKey key, byte[] header, long piece, int count) {
        try {
            begin(Cipher.ENCRYPT_MODE, key, header, piece);
            return cipher.doFinal(plain, 0, count, sealed);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
    }

    private boolean decrypt(SecretKey key, byte[] header, long piece, int count) {
        try {
            begin(Cipher.DECRYPT_MODE, key, header, piece);
            cipher.doFinal(sealed, 0, count + TAG_BYTES, plain);
            return true;
        } catch (AEADBadTagException e) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
    }

    private void begin(int mode, SecretKey key, byte[] header, long piece) throws GeneralSecurityException {
        byte[] nonce = ByteBuffer.allocate(12).putLong(4, piece).array();
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
        cipher.updateAAD(header, 0, LABEL_BYTES);
    }
}
