package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.Checkpoint;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.StoreKind;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Random transactions, deploys and crashes, with Postgres as the oracle: every checkpoint must hold
 * exactly what the queries gave in one committed state, and never an older one than the last.
 * {@code -Dseeds=N} runs more of them. Every fourth has MongoDB as its store.
 */
class RandomHistoryTest {
  private static final List<String> USERS = List.of("ann", "bob");
  private static final String CLOCK = "SELECT id, tick FROM clock";

  /** Valid both in a sync config and, once the user is filled in, in Postgres. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT * FROM docs WHERE owner = auth.user_id()",
          "SELECT id, body FROM docs WHERE owner = auth.user_id() AND rank < 2",
          "SELECT id, rank FROM docs WHERE team IN (SELECT team FROM members WHERE who = auth.user_id())",
          "SELECT * FROM tags WHERE team IN (SELECT team FROM members WHERE who = auth.user_id())",
          "SELECT * FROM members WHERE team IN (SELECT team FROM tags WHERE id = auth.user_id())",
          "SELECT * FROM notes WHERE who = auth.user_id()");

  private static final String GATE =
      " AND auth.user_id() IN (SELECT who FROM members WHERE team = 0)";
  private static final List<String> ALL_QUERIES =
      Stream.concat(
              Stream.of(CLOCK), QUERIES.stream().flatMap(query -> Stream.of(query, query + GATE)))
          .toList();

  private record Answer(int tick, String query, String user) {}

  @AutoClose private Rig rig;
  private final Map<Answer, List<String>> answers = new HashMap<>();
  private final Map<Integer, List<String>> queriesByVersion = new HashMap<>();
  private final List<List<String>> deployed = new ArrayList<>();
  private Random random;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyCheckpointIsACommittedState(int seed) throws SQLException {
    rig = new Rig(seed % 4 == 3 ? StoreKind.MONGODB : StoreKind.POSTGRES);
    random = new Random(seed);
    rig.batchBytes = 12_000;
    rig.app.execute(
        """
        CREATE TABLE clock (id int PRIMARY KEY, tick int); INSERT INTO clock VALUES (1, 0);
        CREATE TABLE docs (id int PRIMARY KEY, owner text, team int, rank int, body text);
        CREATE TABLE members (who text, team int, PRIMARY KEY (who, team));
        CREATE TABLE notes (id int PRIMARY KEY, who text); INSERT INTO notes VALUES (1, 'ann'), (2, 'bob');
        CREATE TABLE tags (id text, team int); ALTER TABLE tags REPLICA IDENTITY FULL
        """);
    rig.start();
    try (var connection =
        new SingleConnectionDataSource(rig.app.dataSource().getConnection(), true)) {
      var jdbc = new JdbcTemplate(connection);
      for (int tick = 1; tick <= 400; tick++) {
        transact(jdbc, tick);
        if (tick == 30 || (tick > 30 && random.nextInt(20) == 0)) {
          deploy();
        } else if (random.nextInt(25) == 0) {
          disturb();
        } else if (tick > 30 && random.nextInt(30) == 0) {
          rig.catchUp();
        }
      }
    }
    rig.hooks.clear();
    rig.catchUp();
    assertHistory();
  }

  private void assertHistory() {
    int lastTick = 0;
    for (Checkpoint checkpoint : rig.checkpoints) {
      List<String> queries =
          queriesByVersion.get(rig.deployments.find(checkpoint.layout()).orElseThrow().version());
      for (String user : USERS) {
        List<String> rows = rig.view.rows(user, checkpoint);
        int tick = Integer.parseInt(rows.getFirst().replaceAll("clock .*:(\\d+)}", "$1"));
        List<String> expected =
            queries.stream()
                .flatMap(query -> answers.get(new Answer(tick, query, user)).stream())
                .distinct()
                .sorted()
                .toList();
        assertThat(abridged(rows))
            .as("%s at tick %d under %s", user, tick, queries)
            .isEqualTo(abridged(expected));
        assertThat(tick).isGreaterThanOrEqualTo(lastTick);
        lastTick = tick;
      }
    }
    assertThat(lastTick).isEqualTo(400);
    for (String user : USERS) {
      assertThat(rig.view.operations(user, rig.checkpoint()))
          .filteredOn(operation -> operation.row() != null && operation.row().contains("\"owner\""))
          .allMatch(operation -> operation.row().contains("\"owner\":\"" + user + "\""));
    }
  }

  private static List<String> abridged(List<String> rows) {
    return rows.stream()
        .map(row -> row.length() > 100 ? row.substring(0, 90) + "#" + row.hashCode() : row)
        .toList();
  }

  private void transact(JdbcTemplate jdbc, int tick) {
    var script = new StringBuilder("BEGIN; UPDATE clock SET tick = " + tick + ";");
    for (int i = random.nextInt(5); i >= 0; i--) {
      script.append(random.nextInt(6) == 0 ? "SAVEPOINT s;" : "").append(statement()).append(';');
    }
    jdbc.execute(script + "COMMIT");
    for (String user : USERS) {
      for (String query : ALL_QUERIES) {
        answers.put(
            new Answer(tick, query, user),
            jdbc.queryForList(
                "SELECT '%s ' || row_to_json(q) FROM (%s) q"
                    .formatted(table(query), query.replace("auth.user_id()", "'" + user + "'")),
                String.class));
      }
    }
  }

  private String statement() {
    int id = random.nextInt(24);
    int team = random.nextInt(4);
    String user = "'" + USERS.get(random.nextInt(2)) + "'";
    String owner = random.nextBoolean() ? "NULL" : user;
    String body =
        random.nextInt(4) == 0 ? "'short'" : Rig.largeText("'" + random.nextInt() + "'", 3000);
    return switch (random.nextInt(16)) {
      case 0, 1, 2 ->
          "INSERT INTO docs VALUES (%d, %s, %d, 0, %s) ON CONFLICT DO NOTHING"
              .formatted(id, owner, team, body);
      case 3, 4 -> "UPDATE docs SET owner = %s WHERE id = %d".formatted(owner, id);
      case 5 ->
          "UPDATE docs SET rank = (rank + 1) %% 4, team = %d WHERE id %% 3 = %d"
              .formatted(team, id % 3);
      case 6 -> "UPDATE docs SET body = %s WHERE id = %d".formatted(body, id);
      case 7 ->
          "UPDATE docs SET id = %1$d WHERE id = %2$d AND %1$d NOT IN (SELECT id FROM docs)"
              .formatted(random.nextInt(24), id);
      case 8 -> "DELETE FROM docs WHERE id = " + id;
      case 9 -> "INSERT INTO members VALUES (%s, %d) ON CONFLICT DO NOTHING".formatted(user, team);
      case 10 -> "DELETE FROM members WHERE who = %s AND team = %d".formatted(user, team);
      case 11, 12 -> "INSERT INTO tags VALUES (%s, %d)".formatted(user, team);
      case 13 ->
          "DELETE FROM tags WHERE ctid IN (SELECT ctid FROM tags WHERE team = %d LIMIT 2)"
              .formatted(team);
      case 14 ->
          "UPDATE tags SET team = %d WHERE ctid IN (SELECT ctid FROM tags WHERE id = %s LIMIT 1)"
              .formatted(team, user);
      default ->
          random.nextInt(8) == 0
              ? "TRUNCATE " + List.of("docs", "members", "tags").get(id % 3)
              : "SELECT 1";
    };
  }

  /**
   * Goes back to an earlier config, or edits one query of the last: adds, drops, gates or ungates
   * it.
   */
  private void deploy() {
    List<String> queries;
    if (deployed.isEmpty()) {
      queries = List.of(CLOCK, QUERIES.getFirst(), QUERIES.get(3), QUERIES.getLast());
    } else if (random.nextInt(5) == 0) {
      queries = deployed.get(random.nextInt(deployed.size()));
    } else {
      queries = edited(deployed.getLast());
    }
    deployed.add(queries);
    String yaml =
        random.nextBoolean() ? Rig.config(queries.toArray(String[]::new)) : Rig.oneStream(queries);
    queriesByVersion.put(
        random.nextInt(8) == 0 ? rig.rebuild(yaml) : rig.deployText(yaml), queries);
  }

  private List<String> edited(List<String> before) {
    List<String> queries = new ArrayList<>(before);
    String query = QUERIES.get(random.nextInt(QUERIES.size()));
    // Those on one table give the same rows different columns, of which a client keeps any one.
    queries.removeIf(other -> table(other).equals(table(query)));
    if (random.nextInt(5) > 0) {
      queries.add(before.contains(query) ? query + GATE : query);
    }
    return queries;
  }

  private static String table(String query) {
    return query.replaceAll(".*? FROM (\\w+).*", "$1");
  }

  private void disturb() {
    String call =
        List.of("commit", "commit", "fetch", "readChunk", "rowStatesAfter", "mark")
            .get(random.nextInt(6));
    Runnable fault =
        random.nextBoolean() ? Hooks.CRASH : () -> Threads.sleep(Duration.ofMillis(100));
    switch (random.nextInt(5)) {
      case 0 -> {
        rig.stop();
        rig.start();
      }
      case 1, 2 -> rig.hooks.before(call, Hooks.at(1 + random.nextInt(2), fault));
      default -> rig.hooks.after(call, Hooks.at(1 + random.nextInt(2), fault));
    }
  }
}
