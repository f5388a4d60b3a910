package dev.sluice.store;

/**
 * A state that clients may be shown.
 *
 * @param op the log up to this op id equals the plan applied to the source at {@code position}
 * @param layout the id of the deployment that is served, or 0 before the first one is ready
 */
public record Checkpoint(long op, long position, int layout) {
  public static final Checkpoint NONE = new Checkpoint(0, 0, 0);
}
