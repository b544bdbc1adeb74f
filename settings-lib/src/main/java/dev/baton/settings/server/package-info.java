/** What every service needs as a server, and Spring Boot has no setting for. */
@NullMarked
package dev.baton.settings.server;

import org.jspecify.annotations.NullMarked;
