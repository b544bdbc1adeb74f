@NullMarked
package dev.baton.decode.schedule;

import org.jspecify.annotations.NullMarked;
