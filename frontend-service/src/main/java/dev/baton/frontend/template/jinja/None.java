package dev.baton.frontend.template.jinja;

/** Python's {@code None}. */
enum None {
    NONE
}
