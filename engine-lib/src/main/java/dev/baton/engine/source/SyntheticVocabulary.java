package dev.baton.engine.source;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** ChatML's control tokens, two tool markers, every byte, and then strings of letters, shortest first. */
final class SyntheticVocabulary {
    private static final List<String> CONTROL = List.of("<|bos|>", "<|im_start|>", "<|im_end|>");
    private static final List<String> USER_DEFINED = List.of("<tool_call>", "</tool_call>");
    private static final int FIRST_BYTE = CONTROL.size() + USER_DEFINED.size();
    private static final String LETTERS = "etaoinshrdlcumwfgypbvkjxqz";
    private static final String CHAT_TEMPLATE = "{% for message in messages %}"
            + "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
            + "{% endfor %}"
            + "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}";

    private SyntheticVocabulary() {}

    static GgufVocabulary of(int size) {
        var tokens = new ArrayList<>(CONTROL);
        tokens.addAll(USER_DEFINED);
        // Byte-level BPE spells the bytes that are not visible Latin-1 with the code points from 256 on.
        for (int b = 0, spare = 256; b < 256; b++) {
            boolean visible = (b > ' ' && b < 0x7F) || (b > 0xA0 && b != 0xAD);
            tokens.add(Character.toString(visible ? b : spare++));
        }
        var merges = new ArrayList<String>();
        var stems = new ArrayDeque<>(List.of(tokens.get(FIRST_BYTE + ' ')));
        LETTERS.chars().mapToObj(Character::toString).forEach(stems::add);
        while (tokens.size() < size) {
            String stem = stems.remove();
            for (int i = 0; i < LETTERS.length() && tokens.size() < size; i++) {
                merges.add(stem + " " + LETTERS.charAt(i));
                tokens.add(stem + LETTERS.charAt(i));
                stems.add(stem + LETTERS.charAt(i));
            }
        }
        int[] types = new int[size];
        Arrays.fill(types, GgufVocabulary.NORMAL);
        Arrays.fill(types, 0, CONTROL.size(), GgufVocabulary.CONTROL);
        Arrays.fill(types, CONTROL.size(), FIRST_BYTE, GgufVocabulary.USER_DEFINED);
        return new GgufVocabulary("gpt-2", tokens, types, merges, 0, 2, true, CHAT_TEMPLATE);
    }

    /** Whether the token is printable ASCII and not special. */
    static boolean isPlainText(int token) {
        int b = token - FIRST_BYTE;
        return b >= 256 || (b >= ' ' && b < 0x7F);
    }
}
