/** OpenAI's routes, from a checked request to the bytes of its reply. */
@NullMarked
package dev.baton.frontend.api;

import org.jspecify.annotations.NullMarked;
