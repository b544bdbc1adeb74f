package dev.baton.protocol;

/**
 * Whom a piece of work is for. A worker is shared out among tenants, and a tenant's share among its requests.
 *
 * @param tenant the same on every frontend, and 0 for all clients that have no name
 * @param priority the tenant's; a higher one goes first
 * @param request equal for all the prompts and choices of one client's request
 */
public record Owner(long tenant, int priority, long request) {}
