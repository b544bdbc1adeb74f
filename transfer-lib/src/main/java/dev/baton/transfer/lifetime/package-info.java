/** When threads end and when shared things may be freed. Internal. */
@NullMarked
package dev.baton.transfer.lifetime;

import org.jspecify.annotations.NullMarked;
