package dev.sluice.oracle;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Ends each transaction by asking Postgres the scenario's questions. The lock on the clock's row
 * lasts until the commit, so transactions commit in the order of their ticks, and each sees its own
 * writes and exactly the earlier ones.
 */
final class Recorder {
  private static final String COLUMNS =
      "slot, owner, team, parent, rank, archived, body, price, home";
  private static final String PROBES =
      """
      SELECT jsonb_build_object(
          'owner', owner, 'team', team, 'parent', parent, 'rank', rank, 'home', home)::text AS content, *
      FROM (SELECT (ARRAY['ann', 'bob', 'cat'])[n %% 3 + 1] AS owner, n AS team, n AS parent, n AS rank,
              (ARRAY['tenant_a', 'tenant_b', 'tenant_c'])[n %% 3 + 1] AS home
            FROM generate_series(0, %d) n) made_up
      """
          .formatted(Table.SLOTS - 1);

  private record Answer(String text, Set<Row> rows) {}

  private final Scenario scenario;
  private final History history;
  private final List<Question> questions;
  private final Map<Question, Answer> latest = new HashMap<>();

  Recorder(Scenario scenario, History history) {
    this.scenario = scenario;
    this.history = history;
    questions = scenario.questions();
  }

  synchronized void commit(JdbcTemplate jdbc, List<History.Version> written, boolean isSettling) {
    int tick =
        jdbc.queryForObject("UPDATE clock SET tick = tick + 1 RETURNING tick", Integer.class);
    List<String> schemas =
        jdbc.queryForList(
            "SELECT schemaname FROM pg_tables WHERE tablename = ?", String.class, Table.ORDERS);
    var answers = new HashMap<Question, Set<Row>>();
    long lsn =
        jdbc.queryForObject(
            statement(schemas, SchemaChanges.grantsLackColumn(jdbc)),
            (result, _) -> {
              for (int i = 0; i < questions.size(); i++) {
                answers.put(questions.get(i), rows(questions.get(i), result.getString(i + 1)));
              }
              return result.getLong("lsn");
            },
            "0/0");
    history.add(new History.State(tick, lsn, isSettling, answers), written);
    jdbc.execute("COMMIT");
  }

  private String statement(List<String> tenants, boolean grantsLackColumn) {
    String tables =
        scenario.tables().stream()
            .filter(table -> table.schema().equals("public") || tenants.contains(table.schema()))
            .collect(
                groupingBy(
                    Table::name,
                    Collectors.mapping(
                        table ->
                            "SELECT %s AS content, %s FROM %s t"
                                .formatted(
                                    Table.AS_JSON,
                                    grantsLackColumn && table.equals(Table.GRANTS) ? "*" : COLUMNS,
                                    table.qualifiedName()),
                        joining(" UNION ALL "))))
            .entrySet()
            .stream()
            .map(table -> "%s AS MATERIALIZED (%s)".formatted(table.getKey(), table.getValue()))
            .collect(joining(", "));
    String answers =
        questions.stream()
            .map(question ->
                "(SELECT coalesce(string_agg(content, E'\\n'), '') FROM %s WHERE %s)"
                    .formatted(question.table(), question.where()))
            .collect(joining(", "));
    return "WITH %s, %s AS MATERIALIZED (%s) SELECT %s, pg_current_wal_insert_lsn() - ?::pg_lsn AS lsn"
        .formatted(
            tables,
            Question.PROBES,
            PROBES,
            grantsLackColumn ? Scenario.withoutColumnOfGrants(answers) : answers);
  }

  /** Most answers are the same as last time, and share their memory. */
  private Set<Row> rows(Question question, String text) {
    Answer last = latest.get(question);
    if (last == null || !last.text().equals(text)) {
      last = new Answer(text, text.lines().map(Row::ofPostgres).collect(toSet()));
      latest.put(question, last);
    }
    return last.rows();
  }
}
