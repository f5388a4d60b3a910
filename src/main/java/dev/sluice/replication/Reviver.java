package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.replication.ChunkRewriter.Weighed;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.LogStore;
import dev.sluice.store.OpKind;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A CLEAR can only replace the start of a log, so one old row keeps every later MOVE in the
 * download. When those weigh too much, the rows before them are appended again, and the next
 * compaction clears the lot.
 */
final class Reviver {
  /** Rows are appended again once all else weighs more than one part in this many of them. */
  static final int TOLERATED = 3;

  private static final int TOLERATED_AFTERWARDS = 10;

  private record Row(byte[] type, byte[] id, long subkey, byte[] data) {}

  private final LogStore log;
  private final Inbox inbox;
  private final Journal journal;
  private final BatchBuilder batch;
  private final Registry registry;
  private final Precedence precedence;
  private final int maxBytes;

  Reviver(
      LogStore log,
      Inbox inbox,
      Journal journal,
      BatchBuilder batch,
      Registry registry,
      Precedence precedence,
      int maxBytes) {
    this.precedence = precedence;
    this.log = log;
    this.inbox = inbox;
    this.journal = journal;
    this.batch = batch;
    this.registry = registry;
    this.maxBytes = maxBytes;
  }

  /** Takes a log that has just been compacted up to the horizon. Not for the writer's thread. */
  void reviveIfWorthwhile(List<Weighed> compacted, long horizon) {
    long live = compacted.stream().mapToLong(Weighed::liveBytes).sum();
    long dead = compacted.stream().mapToLong(Weighed::deadBytes).sum();
    if (dead * TOLERATED <= live) {
      return;
    }
    List<ChunkHeader> start = new ArrayList<>();
    while (dead * TOLERATED_AFTERWARDS > live) {
      Weighed next = compacted.get(start.size());
      start.add(next.header());
      dead -= next.deadBytes();
    }
    revive(new ChunkRun(log, start), new Tail(start.getFirst().bucket(), horizon));
  }

  private void revive(ChunkRun start, Tail tail) {
    Map<OperationKey, Row> rows = new LinkedHashMap<>();
    long bytes = 0;
    for (int chunk = 0; chunk < start.headers().size(); chunk++) {
      ChunkReader operation = start.read(chunk);
      while (operation.next()) {
        if (operation.kind() == OpKind.PUT) {
          rows.put(
              requireNonNull(OperationKey.of(operation)),
              new Row(operation.type(), operation.id(), operation.subkey(), operation.data()));
        }
      }
      bytes += start.headers().get(chunk).bytes();
      boolean isLast = chunk == start.headers().size() - 1;
      if (isLast || bytes >= maxBytes) {
        // Most of the tail is read here, so that the writer has only the last moments to read.
        if (!tail.readOn()) {
          return;
        }
        Threads.await(inbox.submit(0, () -> append(rows, tail, isLast)));
        rows.clear();
        bytes = 0;
      }
    }
  }

  private void append(Map<OperationKey, Row> rows, Tail tail, boolean isLast) {
    Deployment active = registry.active();
    journal.settled();
    if (active == null || !active.owners().contains(tail.bucket.owner()) || !tail.readOn()) {
      return;
    }
    rows.keySet().removeIf(tail.keys::contains);
    // The log does not say which member of the family a row came from.
    int lowestLevel =
        active.definitions().values().stream()
            .filter(definition -> definition.owner() == tail.bucket.owner())
            .mapToInt(definition -> definition.rank().level())
            .min()
            .orElseThrow();
    for (Row row : rows.values()) {
      batch.put(
          new Placement(tail.bucket, row.id(), 0), row.type(), row.subkey(), row.data(), true);
      precedence.put(
          lowestLevel, new String(row.type(), UTF_8), row.id(), row.subkey(), _ -> false);
    }
    tail.readUpTo = batch.lastOp();
    if (isLast) {
      registry.compactLater(tail.bucket);
    }
  }

  /** The keys written after the horizon. Their old rows must not come back. */
  private final class Tail {
    final StoreKey bucket;
    final long horizon;
    final Set<OperationKey> keys = new HashSet<>();
    long readUpTo;

    Tail(StoreKey bucket, long horizon) {
      this.bucket = bucket;
      this.horizon = horizon;
      readUpTo = horizon;
    }

    /**
     * False if the keys cannot all be known: they are too many, or a CLEAR may have hidden some.
     */
    boolean readOn() {
      List<ChunkHeader> headers = log.headers(List.of(bucket), Long.MAX_VALUE);
      if (headers.stream().anyMatch(header -> header.compactedAt() > horizon)) {
        return false;
      }
      var unread =
          new ChunkRun(log, headers.stream().filter(header -> header.lastOp() > readUpTo).toList());
      try {
        for (int chunk = 0;
            chunk < unread.headers().size() && keys.size() <= OperationKey.MAX_HELD;
            chunk++) {
          ChunkReader operation = unread.read(chunk);
          while (operation.next()) {
            Optional.ofNullable(OperationKey.of(operation)).ifPresent(keys::add);
          }
          readUpTo = operation.op();
        }
      } catch (ChunkGoneException _) {
        return false;
      }
      return keys.size() <= OperationKey.MAX_HELD;
    }
  }
}
