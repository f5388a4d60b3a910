package dev.sluice.replication;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.LogStore;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Gatherers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks once at each shape that the first release stored. That release sent the changes made during
 * a snapshot in a form that made clients drop its rows. Only a new handle makes those clients, and
 * the caches in front of them, load such a shape again.
 */
final class ShapeAudit implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ShapeAudit.class);

  /** So many verdicts share a commit. */
  private static final int GROUP = 200;

  private final ShapeRegistry registry;
  private final Inbox inbox;
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(Threads.named("shape-audit"));

  ShapeAudit(ShapeRegistry registry, Inbox inbox) {
    this.registry = registry;
    this.inbox = inbox;
  }

  /** Works beside replication. What is not done when that stops is left to the next writer. */
  void start(LogStore log, List<StoredShape> shapes) {
    for (List<StoredShape> group : shapes.stream().gather(Gatherers.windowFixed(GROUP)).toList()) {
      worker.execute(() -> {
        try {
          audit(log, group);
        } catch (RuntimeException | Error e) {
          inbox.stop(new IllegalStateException(e));
        }
      });
    }
  }

  private void audit(LogStore log, List<StoredShape> shapes) {
    List<StoredShape> spoilt = shapes.stream().filter(shape -> hasChanges(log, shape)).toList();
    if (!spoilt.isEmpty()) {
      LOG.info(
          "Dropping {} shapes whose tables were written during their snapshots under an earlier release."
              + " Their clients load them again.",
          spoilt.size());
    }
    inbox.post(
        0,
        () -> {
          spoilt.forEach(shape -> registry.drop(shape.handle()));
          shapes.forEach(shape -> registry.markAudited(shape.handle()));
        });
  }

  /** Whether a streamed change lies among the snapshot's rows. */
  private static boolean hasChanges(LogStore log, StoredShape shape) {
    for (ChunkHeader header : log.headers(List.of(shape.logKey()), Long.MAX_VALUE)) {
      if (header.firstOp() > shape.snapshotEnd()) {
        break;
      }
      List<Chunk> found = log.chunks(List.of(header));
      if (found.isEmpty()) {
        // It has been merged or deleted meanwhile.
        return hasChanges(log, shape);
      }
      for (var message = new ChunkReader(found.getFirst()); message.next(); ) {
        if (message.op() <= shape.snapshotEnd() && message.subkey() != 0) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public void close() {
    worker.shutdownNow();
  }
}
