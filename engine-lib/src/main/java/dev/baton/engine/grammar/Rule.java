package dev.baton.engine.grammar;

import java.util.List;

/** @param name for messages: the rule in the user's text that this one is, or is a part of */
record Rule(String name, List<List<Symbol>> alternatives) {}
