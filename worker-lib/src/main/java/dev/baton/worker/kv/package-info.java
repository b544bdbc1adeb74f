@NullMarked
package dev.baton.worker.kv;

import org.jspecify.annotations.NullMarked;
