/** Every refusal and failure, in OpenAI's error shape. */
@NullMarked
package dev.baton.frontend.error;

import org.jspecify.annotations.NullMarked;
