package dev.sluice.source.postgres;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.CatalogStamp;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StampedTables;
import dev.sluice.source.Visibility;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes stamps of the catalog, and compares them by running the query that made them. */
final class Stamps {
  private static final String LOCK_HOLDERS =
      "SELECT transactionid::text FROM pg_locks WHERE locktype = 'transactionid'";

  /** The stamp was current just after its tripwire gave this answer. */
  private record Confirmed(CatalogStamp stamp, String answer) {}

  private record Reading(String digest, Visibility visibility) {}

  private final Connections connections;
  private final Commits commits;
  private volatile @Nullable Confirmed confirmed;

  Stamps(Connections connections, Commits commits) {
    this.connections = connections;
    this.commits = commits;
  }

  StampedTables describe(Collection<TablePattern> patterns, Collection<TablePattern> stamped) {
    try (Session session = connections.open()) {
      // This begins the transaction that gives both one snapshot.
      List<SourceTable> tables = TableCatalog.describe(session, patterns);
      if (stamped.isEmpty()) {
        return new StampedTables(tables, CatalogStamp.NONE);
      }
      var entries = CatalogEntries.of(session, stamped);
      String query = entries.query();
      return new StampedTables(
          tables,
          new CatalogStamp(
              query,
              entries.tripwire(),
              session.query(query, Stamps::reading).getFirst().digest()));
    }
  }

  boolean isCurrent(CatalogStamp stamp, long[] transactionIds) {
    if (stamp.equals(CatalogStamp.NONE)) {
      commits.awaitVisible(transactionIds);
      return true;
    }
    if (stamp.tripwire().isEmpty() || !haveEnded(transactionIds)) {
      return hasSameDigest(stamp, transactionIds);
    }
    var now = new Confirmed(stamp, query(stamp.tripwire(), row -> row.getString(1)).getFirst());
    if (!now.equals(confirmed) && !hasSameDigest(stamp, transactionIds)) {
      return false;
    }
    confirmed = now;
    return true;
  }

  /**
   * A transaction tells other sessions of its DDL after queries begin to see it, but before it lets
   * go of its locks.
   */
  private boolean haveEnded(long[] transactionIds) {
    if (!holdLocks(transactionIds)) {
      return true;
    }
    commits.awaitVisible(transactionIds);
    return !holdLocks(transactionIds);
  }

  private boolean holdLocks(long[] transactionIds) {
    Set<Long> holders = Set.copyOf(query(LOCK_HOLDERS, row -> row.getLong(1)));
    return Arrays.stream(transactionIds).anyMatch(holders::contains);
  }

  private boolean hasSameDigest(CatalogStamp stamp, long[] transactionIds) {
    Reading now = query(stamp.query(), Stamps::reading).getFirst();
    if (!Arrays.stream(transactionIds).allMatch(now.visibility()::sees)) {
      commits.awaitVisible(transactionIds);
      now = query(stamp.query(), Stamps::reading).getFirst();
    }
    return now.digest().equals(stamp.digest());
  }

  private <T> List<T> query(String sql, Session.RowReader<T> reader) {
    try (Session session = connections.openForStamp()) {
      return session.query(sql, reader);
    }
  }

  private static Reading reading(ResultSet row) throws SQLException {
    return new Reading(row.getString(1), Commits.parse(row.getString(2), 0).visibility());
  }
}
