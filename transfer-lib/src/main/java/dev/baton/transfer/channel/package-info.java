/** An ordered, credit-based stream of blocks; start at {@link dev.baton.transfer.channel.BlockChannel}. */
@NullMarked
package dev.baton.transfer.channel;

import org.jspecify.annotations.NullMarked;
