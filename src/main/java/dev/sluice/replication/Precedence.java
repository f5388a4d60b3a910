package dev.sluice.replication;

import static java.util.Objects.requireNonNull;

import dev.sluice.replication.RankedCopy.Reference;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Makes the later query win. Of a row's versions, a device shows the one with the highest op id, so
 * each PUT must be followed by those of higher rank.
 *
 * <p>A change to a source row does that by itself, as its definitions are placed by rank. Other
 * PUTs do not: a deploy's read, compaction's appends, and another table's row with the same id.
 * Those are noted in their own batch, so that the note survives a crash. Before the next
 * checkpoint, the versions that they have overtaken are appended again from their {@linkplain
 * RankedCopy copies}.
 */
final class Precedence {
  private static final String NOTES = "overtaking/";

  /** A PUT that may have overtaken versions above its level. */
  record Put(int level, String type, byte[] id, long subkey) {}

  /** The stored note of one batch. */
  record Note(List<Put> puts) {}

  private record Overtaken(Definition definition, Reference copy) {
    StoreKey key() {
      return RankedCopy.key(definition, copy.subkey());
    }
  }

  private final LogStore log;
  private final Journal journal;
  private final BatchBuilder batch;
  private final Registry registry;
  private final int maxBytes;
  private final Map<String, List<Definition>> rankedByType = new HashMap<>();
  private int revision = -1;
  private String openName = NOTES;
  private List<Put> openPuts = new ArrayList<>();
  private boolean hasNotes;

  Precedence(LogStore log, Journal journal, BatchBuilder batch, Registry registry, int maxBytes) {
    this.log = log;
    this.journal = journal;
    this.batch = batch;
    this.registry = registry;
    this.maxBytes = maxBytes;
    hasNotes = log.countDocuments(NOTES) > 0;
  }

  /**
   * Hears of a PUT that has just been added to the batch.
   *
   * @param follows whether a definition's version of the same source row, if any, is written next
   */
  void put(int level, String type, byte[] id, long subkey, Predicate<Definition> follows) {
    for (Definition other : ranked(type)) {
      if (other.rank().level() > level && (other.rank().byId() || !follows.test(other))) {
        note(new Put(level, type, id, subkey));
        return;
      }
    }
  }

  private void note(Put put) {
    if (!batch.hasDocument(openName)) {
      openName = NOTES + batch.lastOp();
      openPuts = new ArrayList<>();
      batch.putDocument(openName, new Note(openPuts));
    }
    openPuts.add(put);
    hasNotes = true;
  }

  /** The running definitions that may fill this client table, and rank above another. */
  private List<Definition> ranked(String type) {
    if (revision != registry.revision()) {
      revision = registry.revision();
      rankedByType.clear();
    }
    List<Definition> known = rankedByType.get(type);
    if (known == null) {
      known =
          registry.running().stream()
              .flatMap(deployment -> deployment.ranked().stream())
              .filter(definition -> definition.projections().getFirst().mayFill(type))
              .distinct()
              .toList();
      rankedByType.put(type, known);
    }
    return known;
  }

  /** Due before a checkpoint is offered. It commits the open batch if there is anything to do. */
  void restore() {
    if (!hasNotes) {
      return;
    }
    journal.commit();
    Map<String, String> next = log.documents(NOTES, "", 1);
    while (!next.isEmpty()) {
      Map.Entry<String, String> note = next.entrySet().iterator().next();
      appendAgain(overtakenBy(Documents.read(note.getValue(), Note.class).puts()));
      batch.deleteDocument(note.getKey());
      next = log.documents(NOTES, note.getKey(), 1);
    }
    // The batch names the last note to delete it, which must not pass for an open one.
    openName = NOTES;
    openPuts = new ArrayList<>();
    hasNotes = false;
  }

  /** By rank. */
  private List<Overtaken> overtakenBy(List<Put> puts) {
    Map<StoreKey, Definition> wanted = new HashMap<>();
    for (Put put : puts) {
      for (Definition other : ranked(put.type())) {
        if (other.rank().level() > put.level()) {
          wanted.put(RankedCopy.lookupKey(other, put.type(), put.id(), put.subkey()), other);
        }
      }
    }
    List<Overtaken> overtaken = new ArrayList<>();
    log.lookups(wanted.keySet(), batch.lastOp(), Integer.MAX_VALUE)
        .forEach((key, values) ->
            values.forEach(value ->
                overtaken.add(
                    new Overtaken(requireNonNull(wanted.get(key)), Reference.decode(value)))));
    overtaken.sort(Comparator.comparingInt(version -> version.definition().rank().level()));
    return overtaken;
  }

  private void appendAgain(List<Overtaken> overtaken) {
    Map<StoreKey, Long> page = new LinkedHashMap<>();
    long bytes = 0;
    for (Overtaken version : overtaken) {
      page.put(version.key(), version.copy().subkey());
      bytes += 1L << version.copy().sizeBits();
      if (bytes >= maxBytes / 2) {
        appendCopies(page);
        page.clear();
        bytes = 0;
      }
    }
    if (!page.isEmpty()) {
      appendCopies(page);
    }
  }

  private void appendCopies(Map<StoreKey, Long> subkeys) {
    Map<StoreKey, byte[]> held = journal.settled().heldValues(subkeys.keySet());
    subkeys.forEach((key, subkey) -> {
      RankedCopy copy = RankedCopy.decode(subkey, requireNonNull(held.get(key)));
      for (Placement bucket : copy.buckets()) {
        batch.put(bucket, copy.type(), subkey, copy.data(), true);
      }
      if (batch.bytes() >= maxBytes) {
        journal.commitInBackground();
      }
    });
  }
}
