/** Turns JSON schemas into GBNF, the grammar notation of llama.cpp. Whatever such a grammar permits is valid. */
@NullMarked
package dev.baton.frontend.grammar;

import org.jspecify.annotations.NullMarked;
