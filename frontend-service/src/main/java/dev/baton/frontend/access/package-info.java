/** What each request passes before its route: request id, CORS, its tenant's key and limits. */
@NullMarked
package dev.baton.frontend.access;

import org.jspecify.annotations.NullMarked;
