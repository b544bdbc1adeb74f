@NullMarked
package dev.baton.transfer.gpu;

import org.jspecify.annotations.NullMarked;
