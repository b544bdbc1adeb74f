/** The command-line tool behind {@code scripts/transfer.sh}. Internal, and the only user of picocli. */
@NullMarked
package dev.baton.transfer.tool;

import org.jspecify.annotations.NullMarked;
