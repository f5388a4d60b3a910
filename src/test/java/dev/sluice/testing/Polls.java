package dev.sluice.testing;

import java.util.HashSet;
import java.util.Set;

/** Shows that code which polls Postgres has had an answer and chosen to ask again. */
public final class Polls {
  private Polls() {}

  /** Waits until three runs of a statement that starts like this have been seen. */
  public static void await(TestDatabase database, String start) {
    String latest =
        "SELECT query_start::text FROM pg_stat_activity WHERE datname = current_database() AND starts_with(query, ?)";
    Set<String> runs = new HashSet<>();
    SluiceProcess.eventually()
        .until(() -> {
          runs.addAll(database.jdbc().sql(latest).param(start).query(String.class).list());
          return runs.size() >= 3;
        });
  }
}
