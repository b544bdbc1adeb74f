package dev.baton.frontend.tools;

import java.util.Optional;

/** The ways in which models write a call. */
public enum ToolFormat {
    /** {@code <tool_call>{"name": "f", "arguments": {}}</tool_call>}: Hermes, Qwen 2.5 and 3, Granite 4. */
    HERMES("<tool_call>"),
    /** {@code <tool_call><function=f><parameter=a>1</parameter></function></tool_call>}: Qwen 3.5 and Qwen3-Coder. */
    QWEN_XML("<tool_call>"),
    /** {@code {"name": "f", "parameters": {}}} as the whole answer, perhaps after {@code <|python_tag|>}. */
    LLAMA_3("<|python_tag|>"),
    /** {@code [TOOL_CALLS][{"name": "f", "arguments": {}}]}: Mistral up to Nemo. */
    MISTRAL("[TOOL_CALLS]"),
    /** {@code [TOOL_CALLS]f[ARGS]{}}: Mistral from Small 3.2 on. */
    MISTRAL_ARGS("[TOOL_CALLS]");

    /** Names the supported formats, for the message that refuses any other. */
    public static final String SUPPORTED = "Hermes, Qwen, Llama 3 and Mistral";

    private final String opener;

    ToolFormat(String opener) {
        this.opener = opener;
    }

    /** The format that a chat template teaches its model. Empty when it teaches none, or one that is not supported. */
    public static Optional<ToolFormat> detect(String templateSource) {
        if (templateSource.contains(MISTRAL.opener)) {
            return Optional.of(templateSource.contains("[ARGS]") ? MISTRAL_ARGS : MISTRAL);
        } else if (templateSource.contains(HERMES.opener)) {
            if (templateSource.contains("<function=") && templateSource.contains("<parameter=")) {
                return Optional.of(QWEN_XML);
            }
            // GLM and others put a syntax of their own between the same tags.
            boolean json = templateSource.replace("\\", "").contains("\"arguments\": ");
            return json && !templateSource.contains("<arg_key>") ? Optional.of(HERMES) : Optional.empty();
        }
        boolean llama =
                templateSource.contains("<|start_header_id|>ipython") && templateSource.contains("\"parameters\": ");
        return llama ? Optional.of(LLAMA_3) : Optional.empty();
    }

    /** The text that announces a call. */
    String opener() {
        return opener;
    }
}
