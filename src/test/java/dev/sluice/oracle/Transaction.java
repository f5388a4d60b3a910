package dev.sluice.oracle;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;

/** An open transaction on the source, with the random statements that it can run. */
final class Transaction {
  private static final AtomicLong STAMPS = new AtomicLong();
  private static final String INSERT =
      "INSERT INTO %s AS t (id, slot, stamp, owner, team, parent, rank, archived, body, price) ";

  private final JdbcTemplate jdbc;
  private final Dice dice;
  private final List<String> conditions;
  private final List<History.Version> written = new ArrayList<>();

  Transaction(JdbcTemplate jdbc, Scenario scenario, Dice dice) {
    this.jdbc = jdbc;
    this.dice = dice;
    conditions = scenario.rowConditions();
    jdbc.execute("BEGIN");
  }

  List<History.Version> written() {
    return written;
  }

  void changeRows(Table table) {
    String slot = "slot = " + dice.below(Table.SLOTS);
    switch (dice.below(17)) {
      case 0, 1, 2, 3 -> insert(table, dice.below(Table.SLOTS));
      case 4, 5 -> update(table, "owner = " + owner(), slot);
      case 6, 7 -> update(table, "team = " + dice.below(Scenario.TEAMS), slot);
      case 8 -> update(table, "parent = " + dice.below(Table.SLOTS), slot);
      case 9 -> update(table, "rank = (rank + 1) % 4", "slot % 6 = " + dice.below(6));
      case 10 -> update(table, "archived = " + archived(), slot);
      case 11 -> update(table, "body = " + body(), slot);
      case 12 -> update(table, "owner = %s, body = %s".formatted(owner(), body()), slot);
      case 13 -> changeKey(table, slot);
      case 14 ->
          jdbc.update(
              "DELETE FROM %s WHERE %s".formatted(table.qualifiedName(), oneRow(table, slot)));
      case 15 -> update(table, "price = " + price(), slot);
      default -> undone(() -> changeRows(table));
    }
  }

  /** Puts a row in most of the free slots. */
  void fill(Table table) {
    IntStream.range(0, Table.SLOTS)
        .filter(_ -> !dice.oneIn(3))
        .forEach(slot -> insert(table, slot));
  }

  void truncate(Table table) {
    jdbc.execute("TRUNCATE " + table.qualifiedName());
  }

  /** Adds rows that no committed state has, around other changes. Few of them are anyone's. */
  void inflate(Table table, int rows, Runnable meanwhile) {
    long stamp = STAMPS.incrementAndGet();
    write(
        table,
        INSERT.formatted(table.qualifiedName())
            + "SELECT %s, n, %d, CASE WHEN n %% 100 = 0 THEN %s END, n, n, n, NULL, 'bulk', n FROM generate_series(100, %d) n"
                .formatted(table.id("n", stamp), stamp, owner(), 99 + rows));
    meanwhile.run();
    jdbc.update("DELETE FROM %s WHERE slot >= 100".formatted(table.qualifiedName()));
  }

  /** Writes the table for certain, so that the change stream describes it anew. */
  void touch(Table table) {
    jdbc.update("DELETE FROM %s WHERE slot = 0".formatted(table.qualifiedName()));
    insert(table, 0);
  }

  private void insert(Table table, int slot) {
    long stamp = STAMPS.incrementAndGet();
    int copies = dice.oneIn(3) && table.key() == Table.Key.NONE ? 2 : 1;
    write(
        table,
        INSERT.formatted(table.qualifiedName())
            + "SELECT %s, %d, %d, %s, %d, %d, %d, %s, %s, %s FROM generate_series(1, %d) WHERE %s"
                .formatted(
                    table.id("" + slot, stamp),
                    slot,
                    stamp,
                    owner(),
                    dice.below(Scenario.TEAMS),
                    dice.below(Table.SLOTS),
                    dice.below(4),
                    archived(),
                    body(),
                    price(),
                    copies,
                    isFree(table, slot)));
  }

  private void changeKey(Table table, String from) {
    int to = dice.below(Table.SLOTS);
    update(
        table,
        "id = %s, slot = %d".formatted(table.id("" + to, STAMPS.incrementAndGet()), to),
        oneRow(table, from) + " AND " + isFree(table, to));
  }

  /** Some updates leave the stamp alone, and so change nothing that certain clients see. */
  private void update(Table table, String assignments, String where) {
    String stamp = dice.oneIn(4) ? "" : ", stamp = " + STAMPS.incrementAndGet();
    write(
        table,
        "UPDATE %s t SET %s%s WHERE %s"
            .formatted(table.qualifiedName(), assignments, stamp, where));
  }

  private void undone(Runnable statements) {
    int before = written.size();
    jdbc.execute("SAVEPOINT undone");
    statements.run();
    jdbc.execute("ROLLBACK TO undone; RELEASE undone");
    written.subList(before, written.size()).clear();
  }

  private void write(Table table, String statement) {
    String passed =
        conditions.stream().map(each -> "(" + each + ") IS TRUE").collect(joining(", "));
    jdbc.query(
        "%s RETURNING %s, ARRAY[%s]".formatted(statement, Table.AS_JSON, passed),
        result -> {
          var truths = (Boolean[]) result.getArray(2).getArray();
          written.add(
              new History.Version(
                  table.name(),
                  Row.ofPostgres(result.getString(1)).withoutExtras(),
                  IntStream.range(0, truths.length)
                      .filter(i -> truths[i])
                      .mapToObj(conditions::get)
                      .collect(Collectors.toUnmodifiableSet())));
        });
  }

  /** Picks one of several identical rows. */
  private static String oneRow(Table table, String where) {
    return "ctid = (SELECT ctid FROM %s WHERE %s LIMIT 1)".formatted(table.qualifiedName(), where);
  }

  private static String isFree(Table table, int slot) {
    return "NOT EXISTS (SELECT FROM %s WHERE slot = %d)".formatted(table.qualifiedName(), slot);
  }

  private String owner() {
    return dice.oneIn(3) ? dice.oneOf("NULL", "'dan'") : "'" + dice.pick(User.ALL).name() + "'";
  }

  private String archived() {
    return dice.oneOf("false", "false", "false", "true", "NULL::boolean");
  }

  /** As text or as a double, some would fall on the wrong side of 100. */
  private String price() {
    return dice.oneOf(
        "-200", "9", "99.5", "100", "100.00", "100.000000000000000001", "1000", "NULL::numeric");
  }

  /** A long body is stored apart from its row, and left out of the updates that keep it. */
  private String body() {
    int mark = dice.below(1_000_000);
    return dice.oneOf(
        "'long' || repeat(md5('%d'), 80)".formatted(mark),
        "'long' || repeat(md5('%d'), 70)".formatted(mark),
        "'short %d'".formatted(mark),
        "NULL");
  }
}
