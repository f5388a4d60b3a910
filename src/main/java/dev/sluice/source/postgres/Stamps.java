package dev.sluice.source.postgres;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.CatalogStamp;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StampedTables;
import dev.sluice.source.Visibility;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Takes stamps of the catalog, and compares them by running the query that made them. */
final class Stamps {
  private record Reading(String digest, Visibility visibility) {}

  private final Connections connections;
  private final Commits commits;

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
      String query = CatalogEntries.digestQuery(session, stamped);
      return new StampedTables(tables, new CatalogStamp(query, read(session, query).digest()));
    }
  }

  boolean isCurrent(CatalogStamp stamp, long[] transactionIds) {
    if (stamp.equals(CatalogStamp.NONE)) {
      commits.awaitVisible(transactionIds);
      return true;
    }
    Reading now = read(stamp);
    if (!Arrays.stream(transactionIds).allMatch(now.visibility()::sees)) {
      commits.awaitVisible(transactionIds);
      now = read(stamp);
    }
    return now.digest().equals(stamp.digest());
  }

  private Reading read(CatalogStamp stamp) {
    try (Session session = connections.openForStamp()) {
      return read(session, stamp.query());
    }
  }

  private static Reading read(Session session, String query) {
    return session
        .query(
            query,
            row -> new Reading(row.getString(1), Commits.parse(row.getString(2), 0).visibility()))
        .getFirst();
  }
}
