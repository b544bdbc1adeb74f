@NullMarked
package dev.baton.worker.stream;

import org.jspecify.annotations.NullMarked;
