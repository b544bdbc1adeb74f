/** Turns the bytes of tokens into the text that a client may see. */
@NullMarked
package dev.baton.frontend.text;

import org.jspecify.annotations.NullMarked;
