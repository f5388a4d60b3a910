package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeValuesTest {
  private static final String OWN_POSTS = "SELECT * FROM posts WHERE owner = auth.user_id()";

  @AutoClose private final Rig rig = new Rig();

  @BeforeEach
  void createTable() {
    rig.app.execute(
        """
        CREATE TABLE posts (id int PRIMARY KEY, owner text, title text, body text);
        INSERT INTO posts VALUES (1, 'ann', 'first', %s), (2, NULL, 'unowned', %s)
        """
            .formatted(Rig.largeText("'a'", 9000), Rig.largeText("'b'", 9000)));
  }

  private List<String> postsOf(String owner) {
    return rig.expected("posts", "SELECT * FROM posts WHERE owner = '" + owner + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "FULL"})
  void untouchedValueStaysWholeWithoutAFetch(String identity) {
    rig.app.execute("ALTER TABLE posts REPLICA IDENTITY " + identity);
    rig.serve(OWN_POSTS);
    String body =
        rig.app.jdbc().sql("SELECT body FROM posts WHERE id = 1").query(String.class).single();

    rig.app.execute("UPDATE posts SET title = 'second'; UPDATE posts SET title = 'third'");
    assertThat(rig.rows("ann")).isEqualTo(postsOf("ann"));
    rig.stop();
    rig.app.execute("UPDATE posts SET title = 'fourth'");
    rig.app.execute("UPDATE posts SET id = id + 10");
    rig.app.execute("UPDATE posts SET title = 'fifth'");
    rig.start();

    assertThat(rig.rows("ann")).isEqualTo(postsOf("ann"));
    assertThat(rig.view.operations("ann", rig.checkpoint()))
        .filteredOn(operation -> operation.row() != null)
        .hasSize(6)
        .allMatch(operation -> operation.row().contains(body));
    assertThat(rig.hooks.calls("fetch")).isZero();
  }

  @Test
  void rowThatBecomesSelectedIsFetchedOnce() {
    rig.serve(OWN_POSTS);
    for (String owner : List.of("'bob'", "NULL", "'bob'")) {
      rig.app.execute("UPDATE posts SET owner = " + owner + " WHERE id = 2");
      assertThat(rig.rows("bob")).isEqualTo(postsOf("bob"));
    }
    assertThat(rig.hooks.calls("fetch")).isOne();
  }

  @Test
  void laterOwnersTextNeverReachesAnEarlierOwner() {
    rig.serve(OWN_POSTS);
    var handedOn = new CompletableFuture<Boolean>();
    rig.hooks.before(
        "fetch",
        Hooks.at(
            1,
            () -> {
              rig.app.execute("UPDATE posts SET title = 'still with bob' WHERE id = 2");
              rig.app.execute(
                  "UPDATE posts SET owner = 'cy', body = 'secret' || body WHERE id = 2");
              // What the fetch saw must be remembered across a crash.
              rig.hooks.after("commit", Hooks.at(1, Hooks.CRASH));
              handedOn.complete(true);
            }));
    rig.app.execute("UPDATE posts SET owner = 'bob' WHERE id = 2");
    assertThat(handedOn).succeedsWithin(Duration.ofMinutes(1));

    assertThat(rig.history("cy")).containsExactly(List.of(), postsOf("cy"));
    assertThat(rig.view.operations("bob", rig.checkpoint())).isEmpty();
  }

  @Test
  void checkpointsKeepComingWhileFetchesNeverStop() {
    rig.app.execute(
        "INSERT INTO posts SELECT 100 + i, NULL, 't', %s FROM generate_series(1, 40) i"
            .formatted(Rig.largeText("i::text", 5000)));
    rig.serve(OWN_POSTS);
    // Each fetch sets off the next before its own doubt is settled. A savepoint hides who wrote the
    // row.
    var adopted = new AtomicInteger();
    Runnable adoptNext =
        () ->
            rig.app.execute(
                "BEGIN; SAVEPOINT s; UPDATE posts SET owner = 'bob' WHERE id = %d; COMMIT"
                    .formatted(100 + adopted.incrementAndGet()));
    rig.hooks.after("fetch", adoptNext);
    adoptNext.run();

    Rig.eventually(() -> assertThat(adopted.get()).isGreaterThan(40));
    List<List<String>> history = rig.history("bob");
    assertThat(history.getLast()).isEqualTo(postsOf("bob")).hasSize(40);
    assertThat(history).hasSizeGreaterThan(10);
  }

  @Test
  void fetchFromATableThatHasSinceChangedDoesNotStopReplication() {
    rig.serve(OWN_POSTS);
    rig.stop();
    rig.app.execute("UPDATE posts SET owner = 'bob' WHERE id = 2");
    rig.app.execute("ALTER TABLE posts DROP COLUMN title");
    rig.start();

    assertThat(rig.history("bob")).containsExactly(List.of(), postsOf("bob"));
  }

  @Test
  void oversizedRowIsReportedAndOthersGoOn() {
    rig.serve(OWN_POSTS);
    rig.app.execute(
        "UPDATE posts SET body = repeat('\"', 8 << 20) WHERE id = 1; INSERT INTO posts VALUES (3, 'ann', 'small', '')");

    assertThat(rig.rows("ann"))
        .containsExactly("posts {\"id\":3,\"owner\":\"ann\",\"title\":\"small\",\"body\":\"\"}");
    assertThat(rig.status().problems()).anyMatch(problem -> problem.message().contains("15 MiB"));
  }

  @Test
  void deployThatMayNotReadItsTableDoesNotStopTheActivePlan() {
    rig.app.execute("CREATE ROLE limited LOGIN REPLICATION PASSWORD 'secret'");
    try (var limited =
        new Rig(
            TestPostgres.shared(),
            database -> {
              var login = database.dataSource();
              login.setUser("limited");
              login.setPassword("secret");
              return login;
            })) {
      limited.app.execute(
          """
          CREATE TABLE notes (id int PRIMARY KEY); GRANT SELECT ON notes TO limited;
          CREATE TABLE posts (id int PRIMARY KEY, owner text, body text);
          INSERT INTO posts VALUES (1, NULL, %s)
          """
              .formatted(Rig.largeText("'a'", 9000)));
      limited.serve("SELECT * FROM notes");
      limited.deploy("SELECT * FROM notes", OWN_POSTS);
      Rig.eventually(() -> assertThat(limited.status().isHealthy()).isFalse());

      limited.app.execute("UPDATE posts SET owner = 'ann'; INSERT INTO notes VALUES (1)");
      Rig.eventually(() -> assertThat(limited.view.rows("ann", limited.checkpoint())).hasSize(1));
      limited.app.execute("GRANT SELECT ON posts TO limited");
      assertThat(limited.rows("ann")).hasSize(2);
    }
  }

  @Test
  void valuesGoWithTheLastQueryThatNeedsThem() {
    rig.retention = Duration.ofMillis(100);
    rig.app.execute("INSERT INTO posts SELECT 3, 'bob', 'third', body FROM posts WHERE id = 1");
    String titles = "SELECT id, title FROM posts AS titles";
    String anns = "SELECT * FROM posts WHERE owner = 'ann'";
    rig.serve(titles, anns, "SELECT * FROM posts WHERE owner = 'bob'");
    assertThat(rig.stored("held_values")).isEqualTo(3);

    rig.deploy(anns);
    Rig.eventually(() -> assertThat(rig.stored("held_values")).isOne());
    rig.app.execute("UPDATE posts SET title = 'new'");
    rig.catchUp();
    assertThat(rig.hooks.calls("fetch")).isZero();

    rig.deploy(titles);
    Rig.eventually(() -> assertThat(rig.stored("held_values")).isZero());
    Rig.eventually(() -> assertThat(rig.stored("row_states")).isEqualTo(3));
  }

  @Test
  void rowWithTooManyLargeCopiesIsReportedAndOthersGoOn() {
    rig.app.execute("CREATE TABLE memos (id int PRIMARY KEY, readers jsonb, body text)");
    rig.serve("SELECT id, body FROM memos WHERE auth.user_id() IN readers");
    rig.app.execute(
        """
        INSERT INTO memos SELECT 1, jsonb_agg('u' || n), repeat('x', 1 << 20) FROM generate_series(1, 300) n;
        INSERT INTO memos VALUES (2, '["u1"]', '')
        """);
    assertThat(rig.rows("u1")).hasSize(1);
    assertThat(rig.status().problems()).anyMatch(problem -> problem.message().contains("256 MiB"));
  }

  @Test
  void rowIsFetchedByAKeyOfAnyType() {
    rig.app.execute(
        """
        CREATE TYPE mood AS ENUM ('calm');
        ALTER TABLE posts DROP CONSTRAINT posts_pkey, ADD at timestamptz DEFAULT now(), ADD hash bytea DEFAULT '\\x00ff',
          ADD price numeric DEFAULT 1.50, ADD mood mood DEFAULT 'calm', ADD tags text[] DEFAULT '{"a b"}',
          ADD PRIMARY KEY (id, at, hash, price, mood, tags)
        """);
    rig.serve("SELECT id, body FROM posts WHERE owner = auth.user_id()");
    rig.app.execute("UPDATE posts SET owner = 'bob' WHERE id = 2");
    assertThat(rig.rows("bob"))
        .isEqualTo(rig.expected("posts", "SELECT id, body FROM posts WHERE id = 2"));
    assertThat(rig.hooks.calls("fetch")).isOne();
  }
}
