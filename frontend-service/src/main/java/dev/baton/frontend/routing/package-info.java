/** Takes a request through the workers: chooses them, retries, and resumes. */
@NullMarked
package dev.baton.frontend.routing;

import org.jspecify.annotations.NullMarked;
