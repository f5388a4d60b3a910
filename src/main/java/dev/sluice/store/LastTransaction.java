package dev.sluice.store;

/**
 * Names the last source transaction of which anything is stored. No other history of the source has
 * one like it.
 *
 * @param committedAt in microseconds since 1970
 */
public record LastTransaction(long commitPosition, long committedAt) {
  public static final LastTransaction NONE = new LastTransaction(0, 0);
}
