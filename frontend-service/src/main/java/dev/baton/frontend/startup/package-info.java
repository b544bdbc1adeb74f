/** Cause and remedy for what stops the frontend from starting. */
@NullMarked
package dev.baton.frontend.startup;

import org.jspecify.annotations.NullMarked;
