/** What a start reports: the port, or the cause and remedy of its failure. */
@NullMarked
package dev.baton.frontend.startup;

import org.jspecify.annotations.NullMarked;
