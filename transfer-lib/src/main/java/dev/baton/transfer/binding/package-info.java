/** Native host memory and the few libc calls behind it. Internal. */
@NullMarked
package dev.baton.transfer.binding;

import org.jspecify.annotations.NullMarked;
