/** The C API of llama.cpp and ggml. Nothing here checks its arguments. */
@NullMarked
package dev.baton.engine.binding;

import org.jspecify.annotations.NullMarked;
