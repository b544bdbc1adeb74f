/** What each request passes before its route: request id, CORS and API keys. */
@NullMarked
package dev.baton.frontend.access;

import org.jspecify.annotations.NullMarked;
