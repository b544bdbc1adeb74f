package dev.baton.frontend.grammar;

/** Whether a reply has a {@code <think>} block before its answer. */
public enum Thinking {
    /** The model does not think, or the prompt has closed the block for it. */
    NONE,
    /** The model may open a block. */
    POSSIBLE,
    /** The prompt ends inside a block. */
    OPEN;

    public static final String START = "<think>";
    public static final String END = "</think>";

    public static Thinking of(String templateSource, String prompt) {
        String ending = prompt.stripTrailing();
        if (!(templateSource.contains(START) || templateSource.contains(END)) || ending.endsWith(END)) {
            return NONE;
        }
        return ending.endsWith(START) ? OPEN : POSSIBLE;
    }

    /** Lets the model think freely before a constrained answer. */
    public Term before(Term answer, Grammar grammar) {
        if (this == NONE) {
            return answer;
        }
        Term rest = grammar.sequence(grammar.textThrough(END), grammar.repeat(Term.literal("\n"), 0, 2));
        return grammar.sequence(this == OPEN ? rest : grammar.optional(Term.literal(START), rest), answer);
    }
}
