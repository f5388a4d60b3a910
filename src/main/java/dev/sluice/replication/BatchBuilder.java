package dev.sluice.replication;

import dev.sluice.store.Batch;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkBuilder;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Commit;
import dev.sluice.store.LookupEntry;
import dev.sluice.store.Progress;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The open batch: assigns op ids and gathers everything that the next commit writes. */
final class BatchBuilder {
  private static final int CHUNK_BYTES = 256 << 10;

  /** What an operation costs in memory and in the store apart from its data, roughly. */
  private static final int OPERATION_OVERHEAD = 100;

  /** From this size on, all cores compress a batch. */
  private static final int PARALLEL_BYTES = 1 << 20;

  private static final byte[] NO_NAME = {};

  private long lastOp;
  private long bytes;
  private final Map<StoreKey, ChunkBuilder> openChunks = new HashMap<>();
  private final List<ChunkBuilder> chunks = new ArrayList<>();
  private final List<RowRecord> rows = new ArrayList<>();
  private final List<RowRecord> newRows = new ArrayList<>();
  private final Map<StoreKey, byte[]> heldValues = new HashMap<>();
  private final Map<Long, LookupEntry> addedLookups = new HashMap<>();
  private final List<LookupEntry> endedLookups = new ArrayList<>();
  private final Set<StoreKey> announcedKeys = new HashSet<>();
  private final Map<String, Optional<Record>> documents = new HashMap<>();

  BatchBuilder(long lastOp) {
    this.lastOp = lastOp;
  }

  long lastOp() {
    return lastOp;
  }

  long nextOp() {
    return ++lastOp;
  }

  long bytes() {
    return bytes;
  }

  boolean isEmpty() {
    return bytes == 0 && rows.isEmpty() && newRows.isEmpty() && documents.isEmpty();
  }

  /** Adds a PUT, which {@code supersedes} if the bucket may hold the row already. */
  void put(Placement place, byte[] type, long subkey, byte[] data, boolean supersedes) {
    ChunkBuilder chunk = chunk(place.key());
    chunk.put(nextOp(), type, place.value(), subkey, data);
    if (supersedes) {
      chunk.markSuperseding();
    }
    bytes += data.length + OPERATION_OVERHEAD;
  }

  void remove(Placement place, byte[] type, long subkey) {
    chunk(place.key()).remove(nextOp(), type, place.value(), subkey);
    bytes += place.value().length + OPERATION_OVERHEAD;
  }

  /** Adds a message to a shape's log. A streamed change keeps its position in place of a subkey. */
  void append(StoreKey log, long commitPosition, byte[] message) {
    chunk(log).put(nextOp(), NO_NAME, NO_NAME, commitPosition, message);
    bytes += message.length + OPERATION_OVERHEAD;
  }

  /** Wakes those who watch this key, once a checkpoint covers the batch. */
  void announce(StoreKey key) {
    nextOp();
    announcedKeys.add(key);
  }

  private ChunkBuilder chunk(StoreKey bucket) {
    ChunkBuilder chunk = openChunks.get(bucket);
    if (chunk == null || chunk.bytes() >= CHUNK_BYTES) {
      chunk = new ChunkBuilder(bucket);
      openChunks.put(bucket, chunk);
      chunks.add(chunk);
    }
    return chunk;
  }

  /** Begins a lookup entry, and returns it with its op id. */
  Placement beginLookup(Placement place) {
    long op = nextOp();
    addedLookups.put(op, new LookupEntry(place.key(), place.value(), op, LookupEntry.OPEN));
    bytes += place.value().length + OPERATION_OVERHEAD;
    return new Placement(place.key(), place.value(), op);
  }

  void endLookup(Placement place) {
    // No checkpoint falls inside a batch, so an entry that began in this one was never valid.
    if (addedLookups.remove(place.fromOp()) == null) {
      endedLookups.add(new LookupEntry(place.key(), place.value(), place.fromOp(), nextOp()));
      bytes += OPERATION_OVERHEAD;
    }
  }

  /** Writes whatever has changed in the record by the time the batch is built. */
  void include(RowRecord record) {
    rows.add(record);
  }

  /** As {@link #include}, for a record whose definitions are known to have no stored entry. */
  void includeNew(RowRecord record) {
    newRows.add(record);
  }

  /** Replaces the large values held for a row; an empty array drops them. */
  void hold(StoreKey row, byte[] values) {
    heldValues.put(row, values);
    bytes += values.length + OPERATION_OVERHEAD;
  }

  byte @Nullable [] held(StoreKey row) {
    return heldValues.get(row);
  }

  void putDocument(String name, Record document) {
    documents.put(name, Optional.of(document));
  }

  boolean hasDocument(String name) {
    return documents.containsKey(name);
  }

  void deleteDocument(String name) {
    documents.put(name, Optional.empty());
  }

  /**
   * Closes the batch and opens an empty one.
   *
   * @param announced the owners that readers are told about, beside shapes
   */
  Batch build(Progress progress, IntPredicate announced) {
    List<Chunk> built =
        (bytes >= PARALLEL_BYTES ? chunks.parallelStream() : chunks.stream())
            .map(builder -> builder.build(progress.position()))
            .toList();
    List<ChunkHeader> headers = new ArrayList<>();
    for (Chunk chunk : built) {
      if (announced.test(chunk.header().bucket().owner())
          || StoredShape.isLog(chunk.header().bucket())) {
        headers.add(chunk.header());
      }
    }
    Set<StoreKey> lookupKeys = new HashSet<>(announcedKeys);
    addedLookups.values().forEach(entry -> lookupKeys.add(entry.key()));
    endedLookups.forEach(entry -> lookupKeys.add(entry.key()));
    lookupKeys.removeIf(key -> !announced.test(key.owner()));

    List<RowState> added = new ArrayList<>(newRows.size());
    List<RowState> changed = new ArrayList<>();
    List<RowState> removed = new ArrayList<>();
    newRows.forEach(record -> record.drainChanges(added, removed));
    rows.forEach(record -> record.drainChanges(changed, removed));

    Map<String, String> texts = new HashMap<>();
    documents.forEach(
        (name, document) -> texts.put(name, document.map(Documents::write).orElse("")));

    var commit =
        new Commit(
            progress.sequence(),
            lastOp,
            progress.checkpoint(),
            headers,
            new ArrayList<>(lookupKeys));
    var batch =
        new Batch(
            progress,
            commit,
            built,
            added,
            changed,
            removed,
            new HashMap<>(heldValues),
            new ArrayList<>(addedLookups.values()),
            new ArrayList<>(endedLookups),
            texts);
    clear();
    return batch;
  }

  private void clear() {
    bytes = 0;
    openChunks.clear();
    chunks.clear();
    rows.clear();
    newRows.clear();
    heldValues.clear();
    addedLookups.clear();
    endedLookups.clear();
    announcedKeys.clear();
    documents.clear();
  }
}
