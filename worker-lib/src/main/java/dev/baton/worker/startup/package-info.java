@NullMarked
package dev.baton.worker.startup;

import org.jspecify.annotations.NullMarked;
