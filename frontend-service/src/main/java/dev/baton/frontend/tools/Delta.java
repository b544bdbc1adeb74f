package dev.baton.frontend.tools;

/** A piece of a reply, in the terms of the chat API. */
public sealed interface Delta {
    record Content(String text) implements Delta {}

    record Reasoning(String text) implements Delta {}

    /** Begins a call. Indexes count from zero. */
    record CallStart(int index, String id, String name) implements Delta {}

    /** A fragment of a call's arguments. The fragments together are a JSON object, unless the model broke off or erred. */
    record CallArguments(int index, String fragment) implements Delta {}
}
