/** All that driving another program as a worker takes, but for its wire protocol. */
@NullMarked
package dev.baton.frontend.engines.outside;

import org.jspecify.annotations.NullMarked;
