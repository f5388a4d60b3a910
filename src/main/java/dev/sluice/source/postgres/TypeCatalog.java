package dev.sluice.source.postgres;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.source.TableShape;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Looks up types. Only the built-in ones are remembered, since the others can be altered. */
final class TypeCatalog {
  static final long FIRST_USER_ID = 16384;

  /** "parts" are the types that a type is made of; 'a' is the kind given to arrays. */
  private static final String TYPES =
      """
      SELECT t.oid,
             CASE WHEN t.typtype = 'b' AND t.typoutput = 'array_out'::regproc THEN 'a' ELSE t.typtype::text END AS kind,
             e.typdelim, e.typtype = 'b' AS has_base_element,
             CASE t.typtype
               WHEN 'd' THEN ARRAY[t.typbasetype]
               WHEN 'r' THEN ARRAY(SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid)
               WHEN 'm' THEN ARRAY(SELECT rngsubtype FROM pg_range WHERE rngmultitypid = t.oid)
               WHEN 'c' THEN fields.types
               ELSE array_remove(ARRAY[t.typelem], 0::oid)
             END::bigint[] AS parts,
             fields.names
      FROM pg_type t
      LEFT JOIN pg_type e ON e.oid = t.typelem
      CROSS JOIN LATERAL (
        SELECT coalesce(array_agg(atttypid ORDER BY attnum), '{}') AS types,
               coalesce(array_agg(attname::text ORDER BY attnum), '{}') AS names
        FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
      ) fields
      WHERE t.oid = ANY (?::bigint[]::oid[])
      """;

  private record Entry(
      long id,
      char kind,
      String delimiter,
      boolean hasBaseElement,
      List<Long> parts,
      List<String> fieldNames) {}

  private final Connections connections;
  private final Map<Long, PgType> builtIn = new ConcurrentHashMap<>();

  /** What a domain is based on cannot be altered. */
  private final Cache<Long, Boolean> numerics = Caffeine.newBuilder().maximumSize(100_000).build();

  TypeCatalog(Connections connections) {
    this.connections = connections;
  }

  /** The types of the table's columns, in order. */
  List<PgType> of(TableShape table) {
    List<Long> ids = table.columns().stream().map(TableShape.Column::typeId).toList();
    if (builtIn.keySet().containsAll(ids)) {
      return ids.stream().map(builtIn::get).toList();
    }
    try (Session session = connections.open()) {
      return ids.stream().map(load(session, ids)::get).toList();
    }
  }

  /** Whether the type is {@code numeric}, or a domain over it. */
  boolean isNumeric(long id) {
    if (id < FIRST_USER_ID) {
      return PgType.Scalar.of(id) == PgType.Scalar.NUMERIC;
    }
    return numerics.get(
        id,
        _ -> {
          try (Session session = connections.open()) {
            return load(session, List.of(id)).get(id) == PgType.Scalar.NUMERIC;
          }
        });
  }

  /** Gives a type for each id. One that has been dropped since the stream named it is text. */
  Map<Long, PgType> load(Session session, Collection<Long> ids) {
    Map<Long, PgType> types = new HashMap<>();
    Set<Long> distinct = Set.copyOf(ids);
    long[] unknown =
        distinct.stream().filter(id -> !builtIn.containsKey(id)).mapToLong(id -> id).toArray();
    if (unknown.length > 0) {
      List<Entry> entries = session.query(TYPES, TypeCatalog::entry, unknown);
      Map<Long, PgType> parts =
          load(session, entries.stream().flatMap(entry -> entry.parts().stream()).toList());
      for (Entry entry : entries) {
        PgType type = type(entry, entry.parts().stream().map(parts::get).toList());
        (entry.id() < FIRST_USER_ID ? builtIn : types).put(entry.id(), type);
      }
    }
    distinct.forEach(id -> types.putIfAbsent(id, builtIn.getOrDefault(id, PgType.Scalar.OTHER)));
    return types;
  }

  private static PgType type(Entry entry, List<PgType> parts) {
    return switch (entry.kind()) {
      case 'd' -> parts.getFirst();
      case 'a' ->
          new PgType.Array(
              parts.getFirst(),
              entry.delimiter().charAt(0),
              !entry.hasBaseElement() || entry.parts().getFirst() >= FIRST_USER_ID);
      case 'r' -> new PgType.Range(parts.getFirst());
      case 'm' -> new PgType.Multirange(new PgType.Range(parts.getFirst()));
      case 'c' -> {
        List<PgType.Field> fields = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
          fields.add(new PgType.Field(entry.fieldNames().get(i), parts.get(i)));
        }
        yield new PgType.Composite(fields);
      }
      default -> PgType.Scalar.of(entry.id());
    };
  }

  private static Entry entry(ResultSet row) throws SQLException {
    return new Entry(
        row.getLong("oid"),
        row.getString("kind").charAt(0),
        row.getString("typdelim"),
        row.getBoolean("has_base_element"),
        List.of((Long[]) row.getArray("parts").getArray()),
        Session.strings(row, "names"));
  }
}
