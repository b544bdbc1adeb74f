/** What goes into a trace. */
@NullMarked
package dev.baton.frontend.tracing;

import org.jspecify.annotations.NullMarked;
