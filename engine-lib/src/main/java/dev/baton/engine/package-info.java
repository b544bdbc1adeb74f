/** Runs a model with llama.cpp. Start at {@link dev.baton.engine.Llama}. */
@NullMarked
package dev.baton.engine;

import org.jspecify.annotations.NullMarked;
