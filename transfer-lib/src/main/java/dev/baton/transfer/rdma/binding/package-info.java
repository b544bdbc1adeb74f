/** libibverbs through JNA. Internal. */
@NullMarked
package dev.baton.transfer.rdma.binding;

import org.jspecify.annotations.NullMarked;
