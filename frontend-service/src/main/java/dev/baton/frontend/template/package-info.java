/** Turns a conversation into a prompt with the model's own chat template. */
@NullMarked
package dev.baton.frontend.template;

import org.jspecify.annotations.NullMarked;
