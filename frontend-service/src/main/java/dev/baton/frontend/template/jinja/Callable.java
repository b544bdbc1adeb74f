package dev.baton.frontend.template.jinja;

/** A macro, a global function or a bound method. */
@FunctionalInterface
interface Callable {
    Object call(Arguments arguments);
}
