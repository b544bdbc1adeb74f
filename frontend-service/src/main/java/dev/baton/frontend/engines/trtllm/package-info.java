/** TensorRT-LLM's wire protocol. */
@NullMarked
package dev.baton.frontend.engines.trtllm;

import org.jspecify.annotations.NullMarked;
