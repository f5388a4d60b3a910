package dev.sluice.source;

/** Something an operator should act on. The message names the cause and the remedy. */
public record Problem(boolean fatal, String message) {}
