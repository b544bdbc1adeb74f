/** What a backend implements; start at {@link dev.baton.transfer.spi.Backend}. Internal: it may change in any release. */
@NullMarked
package dev.baton.transfer.spi;

import org.jspecify.annotations.NullMarked;
