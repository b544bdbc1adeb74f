/** The shared-memory backend. Internal. */
@NullMarked
package dev.baton.transfer.shm;

import org.jspecify.annotations.NullMarked;
