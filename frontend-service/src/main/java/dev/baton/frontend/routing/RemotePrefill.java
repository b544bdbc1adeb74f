package dev.baton.frontend.routing;

/** Whether a prefill worker computes the prompt. Even {@code ALWAYS} falls back when none answers. */
public enum RemotePrefill {
    AUTO,
    ALWAYS,
    NEVER
}
