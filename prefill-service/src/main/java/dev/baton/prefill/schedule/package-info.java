@NullMarked
package dev.baton.prefill.schedule;

import org.jspecify.annotations.NullMarked;
