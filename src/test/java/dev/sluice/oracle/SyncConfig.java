package dev.sluice.oracle;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * A config made of a scenario's queries. Where several select a row, the last one's columns count.
 *
 * @param columns for each of the scenario's queries
 * @param slowTable gets a snapshot filter that keeps every row, but lets changes overtake the read
 */
record SyncConfig(
    List<Query> queries, Map<Query, List<String>> columns, Layout layout, String slowTable) {
  /** Every user gets this table, whose one row tells which transaction a checkpoint ends with. */
  static final String CLOCK = "clock";

  enum Layout {
    STREAM_FOR_EACH_QUERY,
    ONE_STREAM,
    BUCKET_DEFINITIONS
  }

  static SyncConfig random(Scenario scenario, Dice dice) {
    return new SyncConfig(
        dice.shuffled(scenario.queries()).stream().filter(_ -> !dice.oneIn(3)).toList(),
        scenario.queries().stream().collect(toMap(query -> query, _ -> Scenario.columns(dice))),
        dice.oneIn(4) ? Layout.ONE_STREAM : Layout.STREAM_FOR_EACH_QUERY,
        dice.pick(scenario.tableNames()));
  }

  /** Mostly a small edit, which lets a deploy keep most of what is stored. */
  SyncConfig edited(Scenario scenario, Dice dice) {
    var newQueries = new ArrayList<>(queries);
    var newColumns = new HashMap<>(columns);
    Query query = dice.pick(scenario.queries());
    if (dice.oneIn(4)) {
      newColumns.put(query, Scenario.columns(dice));
    } else if (!newQueries.remove(query) || dice.oneIn(3)) {
      newQueries.add(dice.below(newQueries.size() + 1), query);
    }
    return new SyncConfig(
        newQueries,
        newColumns,
        dice.oneIn(4) || layout == Layout.BUCKET_DEFINITIONS ? dice.oneOf(Layout.values()) : layout,
        dice.oneIn(8) ? query.table() : slowTable);
  }

  /** The queries on a table that the config's layout can express, in the file's order. */
  List<Query> queriesOn(String table) {
    return served().filter(query -> query.table().equals(table)).toList();
  }

  private Stream<Query> served() {
    return queries.stream()
        .filter(query -> layout != Layout.BUCKET_DEFINITIONS || query.fitsBucketDefinition());
  }

  String yaml() {
    String clock = quote("SELECT * FROM " + CLOCK);
    String body =
        switch (layout) {
          case STREAM_FOR_EACH_QUERY ->
              "config: {edition: 3}\nstreams:\n  clock: {auto_subscribe: true, query: %s}\n%s"
                  .formatted(
                      clock,
                      named(query ->
                          "auto_subscribe: true, query: " + quote(query.asStream(list(query)))));
          case ONE_STREAM ->
              "config: {edition: 3}\nstreams:\n  all:\n    auto_subscribe: true\n    queries:\n"
                  + Stream.concat(
                          Stream.of(clock),
                          served().map(query -> quote(query.asStream(list(query)))))
                      .map(query -> "      - " + query + "\n")
                      .collect(joining());
          case BUCKET_DEFINITIONS ->
              "bucket_definitions:\n  clock: {data: [%s]}\n%s"
                  .formatted(clock, named(query -> query.asBucketDefinition(list(query))));
        };
    return body
        + "initial_snapshot_filters:\n  %s: {sql: slot > 9 OR pg_sleep(0.01) IS NOT NULL}\n"
            .formatted(slowTable);
  }

  /** An entry for each query, with a name and a priority that stay the same in every config. */
  private String named(Function<Query, String> entry) {
    return served()
        .map(query -> {
          int hash = (query.table() + query.where()).hashCode();
          return "  q%x: {priority: %d, %s}\n".formatted(hash, hash & 3, entry.apply(query));
        })
        .collect(joining());
  }

  private String list(Query query) {
    List<String> selected = columns.get(query);
    return selected.isEmpty() ? "*" : String.join(", ", selected);
  }

  static String quote(String text) {
    return JsonMapper.shared().writeValueAsString(text);
  }
}
