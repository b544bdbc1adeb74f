/** The service that clients talk to. */
@NullMarked
package dev.baton.frontend;

import org.jspecify.annotations.NullMarked;
