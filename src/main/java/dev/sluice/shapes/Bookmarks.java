package dev.sluice.shapes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.replication.ShapeMessages;
import dev.sluice.replication.StoredShape;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.sync.LogReader;
import java.util.List;
import java.util.function.Predicate;

/**
 * Turns the offsets of changes into the op ids by which logs are read. Most offsets were given out
 * by this process, and need no search.
 */
final class Bookmarks {
  private static final int MAX_KEPT = 100_000;

  private record Place(String handle, Offset.Change offset) {}

  private final LogReader log;
  private final Cache<Place, Long> ops =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_KEPT).build();

  Bookmarks(LogReader log) {
    this.log = log;
  }

  /** The offset of a streamed change. */
  static Offset.Change offsetOf(ChunkReader change) {
    return new Offset.Change(
        change.subkey(),
        ShapeMessages.operationOf(change.buffer(), change.dataOffset() + change.dataLength()));
  }

  void note(StoredShape shape, Offset.Change offset, long op) {
    ops.asMap().putIfAbsent(new Place(shape.handle(), offset), op);
  }

  /** The last op id that is not after the offset, which the checkpoint must cover. */
  long opAt(StoredShape shape, Offset.Change offset, Checkpoint checkpoint) {
    Long known = ops.getIfPresent(new Place(shape.handle(), offset));
    if (known != null) {
      return known;
    }
    List<ChunkHeader> chunks =
        latestChunks(shape, checkpoint, chunk -> lastOpIn(chunk, shape, offset) != 0);
    long found = shape.snapshotEnd();
    for (int low = 0, high = chunks.size() - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      long op = lastOpIn(chunks.get(middle), shape, offset);
      if (op == 0) {
        high = middle - 1;
      } else {
        found = Math.max(found, op);
        low = middle + 1;
      }
    }
    note(shape, offset, found);
    return found;
  }

  /** Where the log ends at this checkpoint. */
  Offset end(StoredShape shape, Checkpoint checkpoint) {
    Offset end = Offset.SnapshotPage.LAST;
    List<ChunkHeader> chunks = latestChunks(shape, checkpoint, _ -> true);
    if (!chunks.isEmpty()) {
      for (ChunkReader change = read(chunks.getLast()); change.next(); ) {
        end = change.op() > shape.snapshotEnd() ? offsetOf(change) : end;
      }
    }
    return end;
  }

  /** The last chunks of changes, back to one that is early enough, so a long log costs no more. */
  private List<ChunkHeader> latestChunks(
      StoredShape shape, Checkpoint checkpoint, Predicate<ChunkHeader> isEarlyEnough) {
    for (long back = 1; ; back *= 4) {
      long afterOp = Math.max(shape.snapshotEnd(), checkpoint.op() - back);
      List<ChunkHeader> chunks = log.headers(shape.logKey(), afterOp, checkpoint);
      if (afterOp == shape.snapshotEnd()
          || (!chunks.isEmpty() && isEarlyEnough.test(chunks.getFirst()))) {
        return chunks;
      }
    }
  }

  /** 0 if the whole chunk lies after the offset. */
  private long lastOpIn(ChunkHeader chunk, StoredShape shape, Offset.Change offset) {
    long last = 0;
    ChunkReader each = read(chunk);
    while (each.next() && (each.op() <= shape.snapshotEnd() || offset.reaches(offsetOf(each)))) {
      last = each.op();
    }
    return last;
  }

  private ChunkReader read(ChunkHeader chunk) {
    return new ChunkReader(log.chunks(List.of(chunk)).getFirst());
  }
}
