package dev.sluice.store.postgres;

import dev.sluice.store.ChunkHeader;
import dev.sluice.store.StoreKey;
import java.sql.ResultSet;
import java.sql.SQLException;

/** How a chunk's header is laid out in the table. */
final class ChunkColumns {
  static final String HEADER =
      "key, first_op, last_op, count, checksum, bytes, position, compacted_at, supersedes";

  private ChunkColumns() {}

  /** Reads a row that starts with {@link #HEADER}. */
  static ChunkHeader header(StoreKey bucket, ResultSet row) throws SQLException {
    return new ChunkHeader(
        bucket,
        row.getLong(2),
        row.getLong(3),
        row.getInt(4),
        row.getInt(5),
        row.getInt(6),
        row.getLong(7),
        row.getLong(8),
        row.getBoolean(9));
  }
}
