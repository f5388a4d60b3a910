package dev.sluice.plan;

import dev.sluice.sql.Value;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Real SQLite in memory, as an oracle. Its columns have no affinity, like a sync config's. */
final class Sqlite implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");

  Sqlite() throws SQLException {
    query("PRAGMA automatic_index = off", List.of());
  }

  void replaceTable(String name, List<Map<String, Value>> rows, Collection<String> columns)
      throws SQLException {
    query("DROP TABLE IF EXISTS " + name, List.of());
    query("CREATE TABLE %s (%s)".formatted(name, String.join(", ", columns)), List.of());
    for (Map<String, Value> row : rows) {
      String marks = String.join(", ", Collections.nCopies(row.size(), "?"));
      query("INSERT INTO %s VALUES (%s)".formatted(name, marks), List.copyOf(row.values()));
    }
  }

  /** The first column of each result row. */
  List<Value> query(String sql, List<Value> arguments) throws SQLException {
    var found = new ArrayList<Value>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.size(); i++) {
        statement.setObject(
            i + 1,
            switch (arguments.get(i)) {
              case Value.Null _ -> null;
              case Value.Int integer -> integer.value();
              case Value.Real real -> real.value();
              case Value.Text text -> text.toString();
              case Value.Blob blob -> blob.bytes();
              case Value.PostgresValue other -> throw new AssertionError(other);
            });
      }
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            found.add(valueOf(rows.getObject(1)));
          }
        }
      }
    }
    return found;
  }

  static Value valueOf(Object object) {
    return switch (object) {
      case null -> Value.NULL;
      case Double real -> new Value.Real(real);
      case Number integer -> new Value.Int(integer.longValue());
      case byte[] blob -> new Value.Blob(blob);
      default -> Value.Text.of(object.toString());
    };
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
