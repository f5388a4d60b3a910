package dev.sluice.store;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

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
    Map<String, String> documents) {
  Batch withDocument(String name, String text) {
    Map<String, String> all = new HashMap<>(documents);
    all.put(name, text);
    return new Batch(
        progress,
        commit,
        chunks,
        addedStates,
        changedStates,
        removedStates,
        heldValues,
        addedLookups,
        endedLookups,
        all);
  }

  /**
   * The state of these rows after this batch, from what was read of them before, during or after
   * its commit.
   */
  public List<RowState> applyTo(Set<StoreKey> rows, List<RowState> read) {
    record Name(StoreKey row, int definition) {
      Name(RowState state) {
        this(state.row(), state.definition());
      }
    }
    List<RowState> written =
        Stream.concat(addedStates.stream(), changedStates.stream())
            .filter(state -> rows.contains(state.row()))
            .toList();
    Set<Name> replaced =
        Stream.concat(written.stream(), removedStates.stream()).map(Name::new).collect(toSet());
    return Stream.concat(
            read.stream().filter(state -> !replaced.contains(new Name(state))), written.stream())
        .toList();
  }
}
