@NullMarked
package dev.baton.worker.loop;

import org.jspecify.annotations.NullMarked;
