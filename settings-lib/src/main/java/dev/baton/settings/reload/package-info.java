/** Applies edits of the settings files to a running service. */
@NullMarked
package dev.baton.settings.reload;

import org.jspecify.annotations.NullMarked;
