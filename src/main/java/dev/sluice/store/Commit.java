package dev.sluice.store;

import java.util.List;

/**
 * What one batch changed for readers. Chunks and lookups of definitions that no reader can know yet
 * are left out.
 *
 * @param lastOp the highest op id stored so far, which may be beyond the checkpoint
 * @param chunks the new chunks, each bucket's in order
 * @param lookups the keys at which an entry began or ended
 */
public record Commit(
    long sequence,
    long lastOp,
    Checkpoint checkpoint,
    List<ChunkHeader> chunks,
    List<StoreKey> lookups) {}
