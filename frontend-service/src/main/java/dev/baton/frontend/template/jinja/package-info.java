/**
 * The part of Jinja that chat templates use, with Python's semantics and the settings of transformers. Every string
 * remembers which of its characters came from the request.
 */
@NullMarked
package dev.baton.frontend.template.jinja;

import org.jspecify.annotations.NullMarked;
