package dev.sluice.store;

import java.util.List;
import java.util.Map;

/**
 * One atomic write. No record is named twice in it.
 *
 * @param commit what readers are told; its sequence, op id and checkpoint are those of {@code
 *     progress}
 * @param addedStates entries known not to exist yet
 * @param changedStates entries to insert or replace
 * @param removedStates entries to delete if they exist; their bytes are ignored
 * @param heldValues large values to insert or replace; an empty array deletes them
 * @param addedLookups new entries, which may already have ended
 * @param endedLookups entries of earlier batches, named by key and {@code fromOp}, with their new
 *     {@code toOp}
 * @param documents documents to insert or replace; an empty text deletes one
 */
public record Batch(
    Progress progress,
    Commit commit,
    List<Chunk> chunks,
    List<RowState> addedStates,
    List<RowState> changedStates,
    List<RowState> removedStates,
    Map<StoreKey, byte[]> heldValues,
    List<LookupEntry> addedLookups,
    List<LookupEntry> endedLookups,
    Map<String, String> documents) {}
