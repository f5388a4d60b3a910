package dev.sluice.store;

/**
 * How far replication has come.
 *
 * @param sequence counts commits, without gaps
 * @param lastOp the highest op id stored, which may be beyond the checkpoint
 * @param position every transaction up to here is stored; 0 while there is no usable slot
 * @param partialTransaction the commit position of a transaction that is partly stored, or 0
 * @param partialChanges how many of that transaction's changes are stored
 * @param aheadUntil some stored rows may be newer than the stream until it has reached this
 *     position
 */
public record Progress(
    long sequence,
    long lastOp,
    Checkpoint checkpoint,
    long position,
    long partialTransaction,
    long partialChanges,
    long aheadUntil,
    LastTransaction lastTransaction) {
  public static final Progress NONE =
      new Progress(0, 0, Checkpoint.NONE, 0, 0, 0, 0, LastTransaction.NONE);
}
