@NullMarked
package dev.baton.worker.model;

import org.jspecify.annotations.NullMarked;
