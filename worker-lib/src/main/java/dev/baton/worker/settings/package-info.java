@NullMarked
package dev.baton.worker.settings;

import org.jspecify.annotations.NullMarked;
