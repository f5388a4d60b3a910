package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.PostgresSource.PUBLICATION;
import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.source.Problem;
import dev.sluice.source.SourceTable;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The catalog's facts about a table, and what follows from them for replication.
 *
 * @param kind as in pg_class.relkind
 * @param uniqueColumns those of the replica identity's index, or else of the primary key
 */
record CatalogTable(
    long id,
    TableName name,
    char kind,
    boolean isUnlogged,
    long bytes,
    List<Column> columns,
    List<String> uniqueColumns,
    Identity identity,
    Publication publication,
    Access access) {

  /** How the stream names an old row. */
  enum Identity {
    KEY,
    WHOLE_ROW,
    NONE
  }

  record Column(
      long tableId, String name, int number, long typeId, int modifier, boolean isGenerated) {}

  record Publication(
      boolean hasTable, boolean hasRowFilter, List<Column> columns, String membership) {}

  record Access(String role, boolean mayUseSchema, boolean maySelect, boolean hasRowSecurity) {}

  SourceTable describe(Map<Long, PgType> types) {
    List<String> streamed = publication.columns().stream().map(Column::name).toList();
    List<String> key = streamed.containsAll(uniqueColumns) ? uniqueColumns : List.of();
    var shape =
        new TableShape(
            id,
            name,
            publication.columns().stream()
                .map(column -> new TableShape.Column(column.name(), column.typeId()))
                .toList(),
            switch (identity) {
              case KEY -> key;
              case WHOLE_ROW -> streamed;
              case NONE -> List.of();
            });
    Optional<Problem> notStreamed = whyNotStreamed(key);
    List<Problem> notReadable = kind == 'r' ? whyNotReadable() : List.of();
    List<Problem> problems = new ArrayList<>(notStreamed.map(List::of).orElseGet(this::warnings));
    problems.addAll(notReadable);
    return new SourceTable(
        shape, key, revision(types), bytes, notStreamed.isEmpty(), notReadable.isEmpty(), problems);
  }

  /** A column that is dropped and added again, or given another scale, keeps its name and type. */
  private String revision(Map<Long, PgType> types) {
    return publication.columns().stream()
        .map(column ->
            column.number()
                + ":"
                + column.modifier()
                + types.getOrDefault(column.typeId(), PgType.Scalar.OTHER).layout())
        .collect(joining(",", publication.membership() + "/", ""));
  }

  private Optional<Problem> whyNotStreamed(List<String> key) {
    if (kind == 'p') {
      return Optional.of(
          fatal(
              "is partitioned, and changes arrive under the names of its partitions. Select from those with a wildcard, such as: FROM %s AS %s"
                  .formatted(TableName.quote(name.name() + "_%"), TableName.quote(name.name()))));
    }
    if (kind != 'r') {
      return Optional.of(
          fatal(
              "is a view or a foreign table, which Postgres cannot replicate. Select from ordinary tables instead."));
    }
    if (isUnlogged) {
      return Optional.of(
          fatal(
              "is unlogged, so its changes never arrive. Run: ALTER TABLE %s SET LOGGED;"
                  .formatted(name)));
    }
    if (!publication.hasTable()) {
      return Optional.of(
          fatal(
              "is not in publication %1$s, so it is not synced. Run: ALTER PUBLICATION %1$s ADD TABLE %2$s;"
                  .formatted(PUBLICATION, name)));
    }
    if (publication.hasRowFilter()) {
      return Optional.of(
          fatal(
              "has a row filter in publication %s, so it is not synced. Move the filter to the sync config and run: %s"
                  .formatted(PUBLICATION, publishAgain())));
    }
    if (identity == Identity.KEY && key.isEmpty()) {
      return Optional.of(
          fatal(
              "has a key column that is not published, so it is not synced. Run: "
                  + identifyByWholeRow()));
    }
    return Optional.empty();
  }

  private List<Problem> whyNotReadable() {
    List<Problem> problems = new ArrayList<>();
    String role = access.role();
    if (!access.mayUseSchema()) {
      problems.add(
          fatal(
              "is in a schema that role %1$s may not use. Run: GRANT USAGE ON SCHEMA %2$s TO %1$s;"
                  .formatted(role, TableName.quote(name.schema()))));
    }
    if (!access.maySelect()) {
      problems.add(
          fatal(
              "may not be read by role %1$s. Run: GRANT SELECT ON %2$s TO %1$s;"
                  .formatted(role, name)));
    }
    if (access.hasRowSecurity()) {
      problems.add(
          fatal(
              "has row-level security, which would hide rows from role %1$s. Run: ALTER ROLE %1$s BYPASSRLS;"
                  .formatted(role)));
    }
    return problems;
  }

  private List<Problem> warnings() {
    List<Problem> problems = new ArrayList<>();
    if (identity == Identity.NONE) {
      problems.add(
          warning(
              "has no replica identity, so Postgres refuses updates and deletes on it. Give it a primary key that is not deferrable and the default identity, or run: "
                  + identifyByWholeRow()));
    }
    String generated = unpublishedColumns(true);
    if (!generated.isEmpty()) {
      problems.add(
          warning(
              "has generated columns that Postgres does not publish, and that are not synced: %s. Compute them in the query instead."
                  .formatted(generated)));
    }
    String unlisted = unpublishedColumns(false);
    if (!unlisted.isEmpty()) {
      problems.add(
          warning(
              "has columns that publication %s leaves out, and that are not synced: %s. To sync them, run: %s"
                  .formatted(PUBLICATION, unlisted, publishAgain())));
    }
    return problems;
  }

  private String unpublishedColumns(boolean generated) {
    return columns.stream()
        .filter(
            column -> column.isGenerated() == generated && !publication.columns().contains(column))
        .map(column -> TableName.quote(column.name()))
        .collect(joining(", "));
  }

  private String publishAgain() {
    return "ALTER PUBLICATION %1$s DROP TABLE %2$s; ALTER PUBLICATION %1$s ADD TABLE %2$s;"
        .formatted(PUBLICATION, name);
  }

  private String identifyByWholeRow() {
    return "ALTER TABLE " + name + " REPLICA IDENTITY FULL;";
  }

  private Problem fatal(String text) {
    return new Problem(true, "Table " + name + " " + text);
  }

  private Problem warning(String text) {
    return new Problem(false, "Table " + name + " " + text);
  }
}
