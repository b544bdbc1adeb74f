/** Tool calls: how a model writes them, reading them out of its reply as it streams, and making it write one. */
@NullMarked
package dev.baton.frontend.tools;

import org.jspecify.annotations.NullMarked;
