package dev.baton.frontend.routing;

/**
 * An option that an engine cannot honour.
 *
 * @param param the request's field
 * @param reason follows that field's name in a sentence
 */
public record Lack(String param, String reason) {}
