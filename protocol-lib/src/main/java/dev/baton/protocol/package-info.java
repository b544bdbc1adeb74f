@NullMarked
package dev.baton.protocol;

import org.jspecify.annotations.NullMarked;
