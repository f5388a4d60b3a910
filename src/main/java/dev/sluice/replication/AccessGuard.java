package dev.sluice.replication;

import dev.sluice.source.CatalogStamp;
import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Keeps checkpoints from passing DDL on the tables that grant access, which are those that lookups
 * read. The stream would carry a secret written after {@code DROP TABLE members}, but not the drop.
 *
 * <p>So their catalog entries are compared with the last survey's once for each batch, while it is
 * built. Asking while it is stored would take a second commit, as other processes serve a stored
 * checkpoint at once. For the writer only.
 */
final class AccessGuard implements AutoCloseable {
  private record Check(CatalogStamp stamp, int registryRevision, Future<Boolean> isCurrent) {}

  private final Source source;
  private final Registry registry;
  private final CatalogWatcher catalog;
  private final ExecutorService checker =
      Executors.newSingleThreadExecutor(Threads.named("access-guard"));
  private @Nullable Check last;

  AccessGuard(Source source, Registry registry, CatalogWatcher catalog) {
    this.source = source;
    this.registry = registry;
    this.catalog = catalog;
  }

  boolean isNeeded() {
    return registry.running().stream()
        .anyMatch(deployment -> !deployment.plan().lookups().isEmpty());
  }

  /** Begins a check that sees these transactions. */
  void check(List<TransactionPart> parts) {
    awaitVisible();
    last =
        start(
            parts.stream()
                .map(TransactionPart::begin)
                .filter(Objects::nonNull)
                .mapToLong(StreamEvent.Begin::transactionId)
                .toArray());
  }

  private Check start(long[] transactionIds) {
    CatalogStamp stamp = catalog.stamp();
    return new Check(
        stamp, registry.revision(), checker.submit(() -> source.isCurrent(stamp, transactionIds)));
  }

  /**
   * Waits until queries see the checked transactions. They must not be stored sooner, because after
   * a crash nobody would know to wait for them.
   */
  void awaitVisible() {
    if (last != null) {
      Threads.await(last.isCurrent());
    }
  }

  /** Whether all that has been applied may be shown. If not, a survey has been asked for. */
  boolean allowsCheckpoint() {
    if (!isNeeded()) {
      return true;
    }
    // A table read, which ends with a new revision, can bring a secret too.
    if (last == null
        || last.registryRevision() != registry.revision()
        || !last.stamp().equals(catalog.stamp())) {
      awaitVisible();
      last = start(new long[0]);
    }
    if (Threads.await(last.isCurrent())) {
      return true;
    }
    last = null;
    catalog.askAgain();
    return false;
  }

  @Override
  public void close() {
    checker.shutdownNow();
  }
}
