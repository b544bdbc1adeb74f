/** vLLM's wire protocol. */
@NullMarked
package dev.baton.frontend.engines.vllm;

import org.jspecify.annotations.NullMarked;
