/** Guesses at an answer's next tokens, which a batch then checks. */
@NullMarked
package dev.baton.worker.draft;

import org.jspecify.annotations.NullMarked;
