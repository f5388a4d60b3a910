package dev.sluice.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.CommitCodec;
import dev.sluice.store.Head;
import dev.sluice.store.LastTransaction;
import dev.sluice.store.LeasedStore.TermCommit;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreSizes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;

/** The reads that any process may make. */
final class LogQueries {
  private static final String NAMED_DOCUMENTS =
      "sluice.documents WHERE name >= ? AND starts_with(name, ?)";

  private static final String PROGRESS =
      """
      SELECT sequence, last_op, checkpoint_op, checkpoint_position, checkpoint_layout, position,
        partial_transaction, partial_changes, ahead_until, last_transaction, last_committed_at,
        term, rewound_at
      FROM sluice.progress WHERE id = ?
      """;

  private static final String REWIND =
      """
      UPDATE sluice.progress SET rewound_at = ? WHERE id = 1 AND sequence = ? AND rewound_at = ?
      RETURNING pg_notify('%s', '') IS NULL
      """
          .formatted(Notifications.COMMITS);

  /** The state that is read is past the horizon, of another history, or half restored. */
  private static final String UNREADABLE =
      """
      NOT EXISTS (SELECT FROM sluice.horizon h, sluice.progress p WHERE h.id = 1 AND p.id = 1
                  AND h.op <= ? AND p.term = ? AND p.sequence >= ? AND p.rewound_at = ?)
      """;

  // In these two, a row without a key says that the state cannot be read.
  private static final String HEADERS =
      """
      SELECT %s FROM sluice.chunks WHERE key = ANY (?) AND last_op <= ?
      UNION ALL
      SELECT NULL, 0, 0, 0, 0, 0, 0, 0, false WHERE %s
      ORDER BY key, last_op
      """
          .formatted(ChunkColumns.HEADER, UNREADABLE);
  private static final String LOOKUPS =
      """
      (SELECT DISTINCT key, value FROM sluice.lookups
       WHERE key = ANY (?) AND from_op <= ? AND to_op > ? LIMIT ?)
      UNION ALL
      SELECT NULL, NULL WHERE %s
      """
          .formatted(UNREADABLE);

  // The LIMIT keeps the planner from turning the look-ups into a join.
  private static final String CHUNKS =
      """
      SELECT chunk.*
      FROM (SELECT unnest(?) AS key, unnest(?) AS first_op, unnest(?) AS last_op, unnest(?) AS compacted_at) named,
      LATERAL (
        SELECT %s, body FROM sluice.chunks c
        WHERE c.key = named.key AND c.last_op = named.last_op AND c.first_op = named.first_op
          AND c.compacted_at = named.compacted_at
        LIMIT 1) chunk
      """
          .formatted(ChunkColumns.HEADER);

  private final JdbcTemplate jdbc;

  LogQueries(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  String installationId() {
    return jdbc.queryForObject(
        "SELECT name FROM sluice.installation WHERE id = 1", (row, _) -> row.getString(1));
  }

  Head.WithProgress head() {
    return jdbc.queryForObject(
        PROGRESS,
        (row, _) ->
            new Head.WithProgress(
                new Head(row.getLong("term"), row.getLong(1), row.getLong("rewound_at")),
                new Progress(
                    row.getLong(1),
                    row.getLong(2),
                    new Checkpoint(row.getLong(3), row.getLong(4), row.getInt(5)),
                    row.getLong(6),
                    row.getLong(7),
                    row.getLong(8),
                    row.getLong(9),
                    new LastTransaction(row.getLong(10), row.getLong(11)))),
        1);
  }

  boolean rewind(long sequence, long formerRewoundAt, long rewoundAt) {
    return !jdbc.queryForList(REWIND, rewoundAt, sequence, formerRewoundAt).isEmpty();
  }

  StoreSizes sizes() {
    return jdbc.queryForObject(
        """
        SELECT pg_total_relation_size('sluice.chunks'), pg_total_relation_size('sluice.lookups'),
          pg_total_relation_size('sluice.row_states') + pg_total_relation_size('sluice.held_values')
        """,
        (row, _) -> new StoreSizes(row.getLong(1), row.getLong(2), row.getLong(3)));
  }

  Map<String, String> documents(String prefix, String after, int limit) {
    Map<String, String> documents = new LinkedHashMap<>();
    jdbc.query(
        "SELECT name, body FROM " + NAMED_DOCUMENTS + " AND name > ? ORDER BY name LIMIT ?",
        row -> {
          documents.put(row.getString(1), new String(row.getBytes(2), UTF_8));
        },
        prefix,
        prefix,
        after,
        limit);
    return documents;
  }

  long countDocuments(String prefix) {
    return requireNonNull(
        jdbc.queryForObject("SELECT count(*) FROM " + NAMED_DOCUMENTS, Long.class, prefix, prefix));
  }

  Optional<String> document(String name) {
    return jdbc
        .query(
            "SELECT body FROM sluice.documents WHERE name = ?",
            (row, _) -> new String(row.getBytes(1), UTF_8),
            name)
        .stream()
        .findFirst();
  }

  void putDocument(String name, String text) {
    jdbc.update(
        "INSERT INTO sluice.documents VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body",
        name,
        text.getBytes(UTF_8));
  }

  List<TermCommit> commitsAfter(long sequence, int limit) {
    return jdbc.query(
        "SELECT term, body FROM sluice.commits WHERE sequence > ? ORDER BY sequence LIMIT ?",
        (row, _) -> new TermCommit(row.getLong(1), CommitCodec.decode(row.getBytes(2))),
        sequence,
        limit);
  }

  List<ChunkHeader> headers(Collection<StoreKey> buckets, long upToOp, Head seen) {
    return jdbc.query(
        HEADERS,
        (row, _) -> ChunkColumns.header(keyWithinHorizon(row, upToOp), row),
        Columns.keys(buckets),
        upToOp,
        upToOp,
        seen.term(),
        seen.sequence(),
        seen.rewoundAt());
  }

  List<Chunk> chunks(Collection<ChunkHeader> headers) {
    if (headers.isEmpty()) {
      return List.of();
    }
    return jdbc.query(
        CHUNKS,
        (row, _) ->
            new Chunk(
                ChunkColumns.header(new StoreKey(row.getBytes(1)), row), row.getBytes("body")),
        Columns.bytes(headers, header -> header.bucket().bytes()),
        Columns.longs(headers, ChunkHeader::firstOp),
        Columns.longs(headers, ChunkHeader::lastOp),
        Columns.longs(headers, ChunkHeader::compactedAt));
  }

  Map<StoreKey, List<byte[]>> lookups(
      Collection<StoreKey> keys, long asOfOp, int limit, Head seen) {
    Map<StoreKey, List<byte[]>> values = new HashMap<>();
    jdbc.query(
        LOOKUPS,
        row -> {
          values
              .computeIfAbsent(keyWithinHorizon(row, asOfOp), _ -> new ArrayList<>())
              .add(row.getBytes(2));
        },
        Columns.keys(keys),
        asOfOp,
        asOfOp,
        limit,
        asOfOp,
        seen.term(),
        seen.sequence(),
        seen.rewoundAt());
    return values;
  }

  private static StoreKey keyWithinHorizon(ResultSet row, long op) throws SQLException {
    byte[] key = row.getBytes(1);
    if (key == null) {
      throw new BehindHorizonException(op);
    }
    return new StoreKey(key);
  }
}
