/** Reads a request's body into checked records, within stated limits. */
@NullMarked
package dev.baton.frontend.request;

import org.jspecify.annotations.NullMarked;
