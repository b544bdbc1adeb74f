/** SGLang's wire protocol. */
@NullMarked
package dev.baton.frontend.engines.sglang;

import org.jspecify.annotations.NullMarked;
