/** The RDMA backend. Internal. */
@NullMarked
package dev.baton.transfer.rdma;

import org.jspecify.annotations.NullMarked;
