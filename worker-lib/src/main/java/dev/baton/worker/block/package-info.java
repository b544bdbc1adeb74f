@NullMarked
package dev.baton.worker.block;

import org.jspecify.annotations.NullMarked;
