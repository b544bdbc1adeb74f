/** Settings, names and errors. This package, {@code engine} and {@code channel} are the whole public API. */
@NullMarked
package dev.baton.transfer;

import org.jspecify.annotations.NullMarked;
