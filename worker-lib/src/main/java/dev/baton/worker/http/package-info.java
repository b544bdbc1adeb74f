@NullMarked
package dev.baton.worker.http;

import org.jspecify.annotations.NullMarked;
