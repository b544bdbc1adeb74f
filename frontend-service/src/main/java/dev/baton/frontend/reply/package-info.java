/** Turns generated tokens into OpenAI's replies and stream chunks. */
@NullMarked
package dev.baton.frontend.reply;

import org.jspecify.annotations.NullMarked;
