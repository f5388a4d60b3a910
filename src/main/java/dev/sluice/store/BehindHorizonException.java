package dev.sluice.store;

/** A read asked for a checkpoint whose data may have been pruned. The reader takes a newer one. */
public final class BehindHorizonException extends RuntimeException {
  public BehindHorizonException(long op) {
    super("Checkpoint " + op + " is too old to read.");
  }
}
