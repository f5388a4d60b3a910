package dev.sluice.source.postgres;

import dev.sluice.plan.ValueFormat;
import dev.sluice.source.SourceRow;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.List;
import java.util.function.Function;

/** Presents rows as SQL values, converting a column when it is read. */
final class RowDecoder implements Function<SourceRow, Row> {
  private final ValueReader[] readers;

  RowDecoder(List<PgType> types, ValueFormat format, Connections connections) {
    readers =
        types.stream().map(type -> reader(type, format, connections)).toArray(ValueReader[]::new);
  }

  /** Keeps every value as text, with intervals in ISO 8601. */
  RowDecoder(List<PgType> types) {
    readers = types.stream().map(IsoIntervals::reader).toArray(ValueReader[]::new);
  }

  private static ValueReader reader(PgType type, ValueFormat format, Connections connections) {
    if (format.customTypes() || !ZonedText.appliesTo(type)) {
      return ValueReader.of(type, format);
    }
    try (Session session = connections.open()) {
      return ZonedText.forDatabase(session);
    }
  }

  @Override
  public Row apply(SourceRow row) {
    return column -> {
      int length = row.presentLength(column);
      return length == SourceRow.NULL
          ? Value.NULL
          : readers[column].read(row.buffer(), row.offset(column), length);
    };
  }
}
