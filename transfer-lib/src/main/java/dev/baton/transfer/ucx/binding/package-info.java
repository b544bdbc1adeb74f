@NullMarked
package dev.baton.transfer.ucx.binding;

import org.jspecify.annotations.NullMarked;
