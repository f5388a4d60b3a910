package dev.sluice.plan;

/**
 * A fault or a doubt about a sync config. A fatal one prevents deployment.
 *
 * @param message what is wrong, ending with the line and column
 * @param startOffset counted in chars of the YAML as it was given
 * @param line counted from 1, as is {@code column}
 */
public record Diagnostic(
    boolean fatal, String message, int startOffset, int endOffset, int line, int column) {}
