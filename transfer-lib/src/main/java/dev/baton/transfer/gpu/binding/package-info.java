@NullMarked
package dev.baton.transfer.gpu.binding;

import org.jspecify.annotations.NullMarked;
