/** Which workers exist, what they serve, and how to call them. */
@NullMarked
package dev.baton.frontend.cluster;

import org.jspecify.annotations.NullMarked;
