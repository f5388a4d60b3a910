package dev.sluice.replication;

import dev.sluice.source.Source;
import dev.sluice.source.SourceIdentity;
import dev.sluice.store.LogStore;
import java.util.Optional;

/**
 * The source that a store's data comes from. The last two parts are those of {@link
 * SourceIdentity}.
 */
public record RecordedSource(String address, String database, String run) {
  /** Empty in a new store, and in one that only Sluice's first release has written. */
  public static Optional<RecordedSource> in(LogStore log) {
    return log.document(Documents.SOURCE).map(text -> Documents.read(text, RecordedSource.class));
  }

  public static RecordedSource of(Source source, SourceIdentity identity) {
    return new RecordedSource(source.address(), identity.database(), identity.run());
  }

  public void saveIn(LogStore log) {
    log.putDocument(Documents.SOURCE, Documents.write(this));
  }
}
