/** One-sided reads and writes between registered regions; start at {@link dev.baton.transfer.engine.TransferEngine}. */
@NullMarked
package dev.baton.transfer.engine;

import org.jspecify.annotations.NullMarked;
