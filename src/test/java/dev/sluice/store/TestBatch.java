package dev.sluice.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a batch from plain text. Every number of its progress is different. */
public final class TestBatch {
  private final long sequence;
  private final List<Chunk> chunks = new ArrayList<>();
  private final List<RowState> addedStates = new ArrayList<>();
  private final List<RowState> changedStates = new ArrayList<>();
  private final List<RowState> removedStates = new ArrayList<>();
  private final Map<StoreKey, byte[]> heldValues = new HashMap<>();
  private final List<LookupEntry> addedLookups = new ArrayList<>();
  private final List<LookupEntry> endedLookups = new ArrayList<>();
  private final Map<String, String> documents = new HashMap<>();

  private TestBatch(long sequence) {
    this.sequence = sequence;
  }

  public static TestBatch batch(long sequence) {
    return new TestBatch(sequence);
  }

  public static StoreKey key(int owner, String key) {
    return StoreKey.of(owner, utf8(key));
  }

  static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  /** Adds a chunk that puts one row for each text, with consecutive op ids. */
  public TestBatch chunk(StoreKey bucket, long firstOp, String... rows) {
    var chunk = new ChunkBuilder(bucket);
    for (int i = 0; i < rows.length; i++) {
      chunk.put(firstOp + i, utf8("todos"), utf8("t" + i), i, utf8(rows[i]));
    }
    chunks.add(chunk.build(7000 + sequence));
    return this;
  }

  public TestBatch addState(StoreKey row, int definition, String entry) {
    addedStates.add(new RowState(row, definition, utf8(entry)));
    return this;
  }

  public TestBatch changeState(StoreKey row, int definition, String entry) {
    changedStates.add(new RowState(row, definition, utf8(entry)));
    return this;
  }

  TestBatch removeState(StoreKey row, int definition) {
    removedStates.add(new RowState(row, definition, new byte[0]));
    return this;
  }

  public TestBatch hold(StoreKey row, String value) {
    heldValues.put(row, utf8(value));
    return this;
  }

  TestBatch beginLookup(StoreKey key, String value, long fromOp) {
    return lookup(key, value, fromOp, LookupEntry.OPEN);
  }

  public TestBatch lookup(StoreKey key, String value, long fromOp, long toOp) {
    addedLookups.add(new LookupEntry(key, utf8(value), fromOp, toOp));
    return this;
  }

  TestBatch endLookup(StoreKey key, String value, long fromOp, long toOp) {
    endedLookups.add(new LookupEntry(key, utf8(value), fromOp, toOp));
    return this;
  }

  public TestBatch document(String name, String text) {
    documents.put(name, text);
    return this;
  }

  public Batch build() {
    long base = sequence << 40;
    var checkpoint = new Checkpoint(base + 1, base + 2, 3);
    var progress =
        new Progress(
            sequence,
            base + 4,
            checkpoint,
            base + 5,
            base + 6,
            base + 7,
            base + 8,
            new LastTransaction(base + 9, base + 10));
    var commit =
        new Commit(
            sequence,
            progress.lastOp(),
            checkpoint,
            chunks.stream().map(Chunk::header).toList(),
            addedLookups.stream().map(LookupEntry::key).distinct().toList());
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
        documents);
  }
}
