/** What the engines share: streams from workers, faults, and the choice among them. */
@NullMarked
package dev.baton.frontend.engines;

import org.jspecify.annotations.NullMarked;
