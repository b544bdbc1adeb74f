/** Turns the name of a model into GGUF files on this machine. */
@NullMarked
package dev.baton.engine.source;

import org.jspecify.annotations.NullMarked;
