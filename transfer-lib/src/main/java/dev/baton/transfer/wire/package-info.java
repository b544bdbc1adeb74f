/** The control protocol: frames, authentication and liveness. Internal. */
@NullMarked
package dev.baton.transfer.wire;

import org.jspecify.annotations.NullMarked;
