/** What the frontend takes from a model's own files when its workers deal in token ids alone. */
@NullMarked
package dev.baton.frontend.engines.files;

import org.jspecify.annotations.NullMarked;
