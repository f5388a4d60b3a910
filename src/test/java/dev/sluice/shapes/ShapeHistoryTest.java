package dev.sluice.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ShapeRig;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.StoreKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shapes made during random writes and crashes end with the rows that Postgres selects. */
class ShapeHistoryTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRES, PRIMARY KEY, DEFAULT, 12",
    "POSTGRES, PRIMARY KEY, FULL, 8",
    "POSTGRES, '', FULL, 8",
    "MONGODB, PRIMARY KEY, DEFAULT, 3"
  })
  void shapesMatchPostgres(StoreKind kind, String key, String identity, int rounds) {
    long seed = Long.getLong("seed", 1);
    var random = new Random(seed);
    String ddl =
        """
        CREATE TABLE docs (id int %s, owner int, body text);
        ALTER TABLE docs REPLICA IDENTITY %s, ALTER body SET STORAGE EXTERNAL;
        INSERT INTO docs SELECT n, n %% 4, repeat('b', n %% 5 / 4 * 3000) FROM generate_series(1, 60) n
        """
            .formatted(key, identity);
    try (var rig = new ShapeRig(kind, ddl, 1000, 20_000)) {
      Runnable write = () -> rig.app.execute(transaction(random, key.isEmpty()));
      Map<String, ShapeClient> clients = new LinkedHashMap<>();
      for (int round = 0; round < rounds; round++) {
        // Writes land on both sides of the read, and in some rounds the writer fails in between.
        rig.hooks.before("state", write);
        rig.hooks.after("readChunk", write);
        rig.hooks.after("openScan", write);
        if (random.nextInt(4) == 0) {
          rig.hooks.after("commit", Hooks.at(1 + random.nextInt(4), Hooks.CRASH));
        }
        String columns = key.isEmpty() || random.nextBoolean() ? "id, owner, body" : "id, owner";
        String where =
            List.of("owner = %d", "owner <> %d", "body LIKE 'b%%' OR owner IN (%d, 7)")
                    .get(random.nextInt(3))
                    .formatted(random.nextInt(4))
                + " OR id = -"
                + round;
        clients.put(
            "SELECT %s FROM docs WHERE %s".formatted(columns, where),
            rig.synced("docs", "where", where, "columns", columns));
        rig.hooks.clear();
        write.run();
        rig.catchUp();
        clients.forEach((query, client) -> {
          client.pull();
          assertThat(client.rows()).as("seed %d: %s", seed, query).isEqualTo(rig.expected(query));
        });
      }
    }
  }

  private static String transaction(Random random, boolean isKeyless) {
    var sql = new StringBuilder();
    for (int i = 1 + random.nextInt(3); i > 0; i--) {
      int from = random.nextInt(70);
      String some =
          " WHERE id BETWEEN %d AND %d"
              .formatted(from, from + random.nextInt(2 * ShapeRig.BATCH_CHANGES));
      sql.append(
              switch (random.nextInt(6)) {
                case 0 -> "DELETE FROM docs" + some + " AND id % 3 = 0";
                case 1 ->
                    "INSERT INTO docs SELECT n, n %% 4, 'b' FROM generate_series(%d, %d) n ON CONFLICT DO NOTHING"
                        .formatted(from, from + 5);
                case 2 ->
                    "UPDATE docs SET body = repeat('%s', %d)"
                            .formatted(random.nextBoolean() ? "a" : "b", 3000 * random.nextInt(2))
                        + some;
                case 3 ->
                    "UPDATE docs SET id = %d WHERE id = %d".formatted(from + 1, from)
                        + (isKeyless
                            ? ""
                            : " AND NOT EXISTS (SELECT FROM docs WHERE id = %d)"
                                .formatted(from + 1));
                default -> "UPDATE docs SET owner = (owner + 1) % 4" + some;
              })
          .append(';');
    }
    return sql.toString();
  }
}
