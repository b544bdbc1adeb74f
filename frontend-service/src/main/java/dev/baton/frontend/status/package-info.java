/** The command {@code baton status}. It is a client of the HTTP API, and starts without Spring. */
@NullMarked
package dev.baton.frontend.status;

import org.jspecify.annotations.NullMarked;
