package dev.sluice.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.RowOrder;
import dev.sluice.source.SourceRow;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Selects the wanted rows and columns from places in a table. */
final class TableQuery {
  final LockedTable table;

  /** {@link Conditions#TRUE} if every row is wanted. */
  final String predicate;

  private final String selectList;
  private final int[] columns;
  private final int[] unreadRow;

  TableQuery(LockedTable table, ReadFilter filter) {
    this.table = table;
    if (filter.isForShape()) {
      table
          .session()
          .execute("SET LOCAL IntervalStyle = iso_8601; SET LOCAL DateStyle = 'ISO, DMY'");
    }
    predicate =
        Conditions.and(
            List.of(
                Conditions.written(filter.sql()), DerivedFilter.of(table, filter.rowFilters())));
    List<String> names = table.shape().columnNames();
    columns = IntStream.range(0, names.size()).filter(i -> filter.wants(names.get(i))).toArray();
    selectList =
        Arrays.stream(columns).mapToObj(i -> TableName.quote(names.get(i))).collect(joining(", "));
    unreadRow = new int[2 * names.size()];
    Arrays.setAll(unreadRow, i -> i % 2 == 0 ? 0 : SourceRow.UNREAD);
  }

  boolean isFiltered() {
    return !predicate.equals(Conditions.TRUE);
  }

  /** Returns the number of bytes read. */
  long copyPages(Heap heap, long from, long to, Consumer<SourceRow> rows) {
    return copy(heap, "ctid >= '(%s,0)' AND ctid < '(%s,0)'".formatted(from, to), rows);
  }

  /** Reads the rows that meet {@code place}, a condition on ctid, and returns their size. */
  long copy(Heap heap, String place, Consumer<SourceRow> rows) {
    // Inside coalesce() the predicate cannot lead the planner to an index, and to unbounded work.
    String query =
        "SELECT %s FROM %s WHERE %s AND coalesce(%s, false)"
            .formatted(selectList, table.from(heap), place, predicate);
    return copy(query, rows);
  }

  /** Reads the wanted rows in one statement, which the planner may answer as it likes. */
  void copyInOrder(RowOrder order, Consumer<SourceRow> rows) {
    copy(
        "SELECT %s FROM %s%s WHERE %s %s LIMIT %s OFFSET %s"
            .formatted(
                selectList,
                table.isPartitioned() ? "" : "ONLY ",
                table.shape().name(),
                predicate,
                order.orderBy() == null ? "" : "ORDER BY " + order.orderBy(),
                order.limit() == null ? "ALL" : order.limit(),
                order.offset()),
        rows);
  }

  private long copy(String query, Consumer<SourceRow> rows) {
    return table
        .session()
        .copy(query, line -> rows.accept(CopyLine.parse(line, columns, unreadRow)));
  }

  /**
   * The query for the addresses of a heap's wanted rows, which the planner may answer as it likes.
   */
  String addressesIn(Heap heap) {
    return "SELECT ctid FROM " + table.from(heap) + " WHERE " + predicate;
  }
}
