/** The TCP backend. Internal. */
@NullMarked
package dev.baton.transfer.tcp;

import org.jspecify.annotations.NullMarked;
