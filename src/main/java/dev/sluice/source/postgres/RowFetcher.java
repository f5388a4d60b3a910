package dev.sluice.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.source.FetchedRows;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Reads rows by key. */
final class RowFetcher {
  private static final int GROWTH = 4;

  private final Connections connections;

  RowFetcher(Connections connections) {
    this.connections = connections;
  }

  FetchedRows fetch(TableShape shape, List<String> keyColumns, List<SourceRow> keys, int maxBytes) {
    try (Session session = connections.open()) {
      LockedTable table = LockedTable.lock(session, shape);
      var identity = new RowIdentity(shape, keyColumns);
      int width = shape.columns().size();
      int[] columns = IntStream.rangeClosed(0, width).toArray();
      int[] template = new int[2 * columns.length];
      List<FetchedRows.Version> versions = new ArrayList<>();
      long[] bytes = {0};
      int count = GROWTH;
      do {
        List<SourceRow> some =
            keys.subList(versions.size(), Math.min(keys.size(), versions.size() + count));
        session.copy(
            query(table, keyColumns, some),
            line -> {
              if (versions.isEmpty() || bytes[0] < maxBytes) {
                bytes[0] += line.length;
                SourceRow all = CopyLine.parse(line, columns, template);
                int[] slices = new int[2 * width];
                Arrays.setAll(slices, i -> i % 2 == 0 ? all.offset(i / 2) : all.length(i / 2));
                var row = new SourceRow(line, slices);
                boolean isThere =
                    all.length(width) != SourceRow.NULL
                        && Arrays.equals(
                            identity.apply(row), identity.apply(keys.get(versions.size())));
                versions.add(
                    isThere
                        ? new FetchedRows.Version(
                            row, ValueReader.integer(line, all.offset(width), all.length(width)))
                        : new FetchedRows.Version(null, 0));
              }
            });
        count = Math.clamp((maxBytes - bytes[0]) * versions.size() / bytes[0], 1, GROWTH * count);
      } while (versions.size() < keys.size() && bytes[0] < maxBytes);
      return new FetchedRows(versions, Commits.visibility(session));
    }
  }

  private static String query(LockedTable table, List<String> keyColumns, List<SourceRow> keys) {
    List<String> names = table.shape().columnNames();
    List<String> arrays = new ArrayList<>();
    List<String> aliases = new ArrayList<>();
    List<String> matches = new ArrayList<>();
    for (String name : keyColumns) {
      int column = names.indexOf(name);
      arrays.add(
          keys.stream()
              .map(key ->
                  Session.literal(
                      new String(key.buffer(), key.offset(column), key.length(column), UTF_8)))
              .collect(joining(",", "ARRAY[", "]")));
      aliases.add("k" + column);
      matches.add(
          "t."
              + TableName.quote(name)
              + " = wanted.k"
              + column
              + "::"
              + table.column(name).typeName());
    }
    return "SELECT found.* FROM unnest(%s) WITH ORDINALITY AS wanted (%s, n) LEFT JOIN LATERAL (SELECT %s, t.xmin FROM ONLY %s t WHERE %s LIMIT 1) found ON true ORDER BY wanted.n"
        .formatted(
            String.join(",", arrays),
            String.join(",", aliases),
            names.stream().map(name -> "t." + TableName.quote(name)).collect(joining(",")),
            table.shape().name(),
            String.join(" AND ", matches));
  }
}
