/** Who used what: the request log, and the metrics by model and tenant. */
@NullMarked
package dev.baton.frontend.usage;

import org.jspecify.annotations.NullMarked;
