package dev.sluice.source.postgres;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.CatalogProbe;
import dev.sluice.source.SourceTable;
import dev.sluice.source.Visibility;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Compares stamps by running the query that made them. */
final class PostgresProbe implements CatalogProbe {
  private record Reading(String digest, Visibility visibility) {}

  private final Connections connections;
  private final Commits commits;

  PostgresProbe(Connections connections, Commits commits) {
    this.connections = connections;
    this.commits = commits;
  }

  @Override
  public Description describe(Collection<TablePattern> patterns, Collection<TablePattern> stamped) {
    try (Session session = connections.open()) {
      // This begins the transaction that gives both one snapshot.
      List<SourceTable> tables = TableCatalog.describe(session, patterns);
      if (stamped.isEmpty()) {
        return new Description(tables, Stamp.NONE);
      }
      String query = CatalogEntries.digestQuery(session, stamped);
      return new Description(tables, new QueryStamp(query, read(session, query).digest()));
    }
  }

  private static Reading read(Session session, String query) {
    return session
        .query(
            query,
            row -> new Reading(row.getString(1), Commits.parse(row.getString(2), 0).visibility()))
        .getFirst();
  }

  private final class QueryStamp implements Stamp {
    private final String query;
    private final String digest;

    QueryStamp(String query, String digest) {
      this.query = query;
      this.digest = digest;
    }

    @Override
    public String digest() {
      return digest;
    }

    @Override
    public boolean isCurrent(long[] transactionIds) {
      Reading now = readNow();
      if (!Arrays.stream(transactionIds).allMatch(now.visibility()::sees)) {
        commits.awaitVisible(transactionIds);
        now = readNow();
      }
      return now.digest().equals(digest);
    }

    private Reading readNow() {
      try (Session session = connections.openForProbe()) {
        return read(session, query);
      }
    }
  }
}
