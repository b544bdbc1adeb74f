@NullMarked
package dev.baton.worker.binding;

import org.jspecify.annotations.NullMarked;
