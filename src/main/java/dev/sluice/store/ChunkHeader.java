package dev.sluice.store;

/**
 * Describes a run of one bucket's operations.
 *
 * @param checksum the sum of the operations' checksums, modulo 2^32
 * @param bytes the size of the operations once decompressed
 * @param position the source position at which it was written
 * @param compactedAt 0, or the op id up to which later operations may have emptied those in it. It
 *     is then of no use for an earlier checkpoint.
 * @param supersedes whether an operation in it may supersede a PUT that is still in the log, in
 *     this chunk or an earlier one
 */
public record ChunkHeader(
    StoreKey bucket,
    long firstOp,
    long lastOp,
    int count,
    int checksum,
    int bytes,
    long position,
    long compactedAt,
    boolean supersedes) {}
