package dev.sluice.store;

/**
 * A value found under a key by readers whose checkpoint is at or after {@code fromOp} and before
 * {@code toOp}.
 */
public record LookupEntry(StoreKey key, byte[] value, long fromOp, long toOp) {
  /** The {@code toOp} of an entry that has not ended. */
  public static final long OPEN = Long.MAX_VALUE;
}
