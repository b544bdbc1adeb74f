/** Reads GBNF and follows it within limits, so that llama.cpp only ever gets work that it will finish. */
@NullMarked
package dev.baton.engine.grammar;

import org.jspecify.annotations.NullMarked;
