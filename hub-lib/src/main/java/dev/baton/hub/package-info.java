/** Downloads files from a model hub into Baton's cache. Knows nothing of what they hold. */
@NullMarked
package dev.baton.hub;

import org.jspecify.annotations.NullMarked;
