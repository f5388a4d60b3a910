package dev.sluice.store.postgres;

import static java.util.stream.Collectors.toSet;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LookupEntry;
import dev.sluice.store.OwnerDeletion;
import dev.sluice.store.StoreKey;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Deletes dead data, one short statement at a time. */
final class PostgresCleaner implements LogCleaner {
  private static final String PRUNE_LOOKUPS =
      deleteSome(
          "lookups",
          "to_op < %d AND to_op <= (SELECT op FROM sluice.horizon WHERE id = 1)"
              .formatted(LookupEntry.OPEN));
  private static final String PRUNE_COMMITS = deleteSome("commits", "sequence <= ?");
  private static final List<String> DELETE_OWNED =
      Stream.of("chunks", "lookups", "row_states", "held_values")
          .map(table -> deleteSome(table, "key >= ? AND key < ? ORDER BY key") + " RETURNING key")
          .toList();

  /**
   * Locking looks at each entry's newest version, so a tombstone that a commit has just replaced is
   * kept. Passing over entries that a commit has locked rules out a deadlock with it.
   */
  private static final String SWEEP =
      """
      WITH page AS MATERIALIZED (%s),
      page_end AS (SELECT key FROM page ORDER BY key DESC LIMIT 1),
      swept AS (
        DELETE FROM sluice.row_states WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM sluice.row_states
          WHERE key > ? AND key <= (SELECT key FROM page_end)
            AND (definition = ANY (?) OR (definition = ANY (?) AND entry = ''))
          FOR UPDATE SKIP LOCKED)))
      SELECT key FROM page_end WHERE (SELECT count(*) FROM page) = ?
      """
          .formatted(RowStateQueries.NEXT_ROWS);

  private static final String DELETE_CHUNKS =
      """
      DELETE FROM sluice.chunks WHERE ctid = ANY (ARRAY(
        SELECT found.ctid
        FROM (SELECT unnest(?) AS key, unnest(?) AS first_op, unnest(?) AS last_op) named,
        LATERAL (SELECT ctid FROM sluice.chunks c
          WHERE c.key = named.key AND c.last_op BETWEEN named.first_op AND named.last_op OFFSET 0) found))
      RETURNING %s
      """
          .formatted(ChunkColumns.HEADER);
  private static final String INSERT_CHUNKS =
      """
      INSERT INTO sluice.chunks (%s, body)
      SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
      RETURNING pg_notify('%s', encode(key, 'hex')) IS NULL
      """
          .formatted(ChunkColumns.HEADER, Notifications.COMPACTIONS);

  private final JdbcTemplate jdbc;
  private final TransactionTemplate transactions;
  private final OwnerDeletion owned;

  PostgresCleaner(DataSource pool) {
    jdbc = new JdbcTemplate(pool);
    transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    owned = new OwnerDeletion(DELETE_OWNED.stream().map(this::deleting).toList());
  }

  @Override
  public void raiseHorizon(long op) {
    jdbc.update("UPDATE sluice.horizon SET op = ? WHERE id = 1 AND op < ?", op, op);
  }

  @Override
  public boolean pruneLookups(int limit) {
    return jdbc.update(PRUNE_LOOKUPS, limit) == limit;
  }

  @Override
  public boolean pruneCommits(long sequence, int limit) {
    return jdbc.update(PRUNE_COMMITS, sequence, limit) == limit;
  }

  @Override
  public boolean deleteOwned(int owner, int limit) {
    return owned.deleteSome(owner, limit);
  }

  private OwnerDeletion.Table deleting(String statement) {
    return (first, limit) ->
        jdbc.query(
            statement,
            (row, _) -> new StoreKey(row.getBytes(1)),
            first.bytes(),
            RowStateQueries.endOf(first.owner()),
            limit);
  }

  @Override
  public Optional<StoreKey> sweepRowStates(
      StoreKey after, Set<Integer> retired, Set<Integer> filled, int limit) {
    return jdbc
        .query(
            SWEEP,
            (row, _) -> new StoreKey(row.getBytes(1)),
            after.bytes(),
            RowStateQueries.endOf(after.owner()),
            limit,
            after.bytes(),
            Columns.ints(retired, Integer::intValue),
            Columns.ints(filled, Integer::intValue),
            limit)
        .stream()
        .findFirst();
  }

  @Override
  public List<StoreKey> heldRowsAfter(StoreKey after, int limit) {
    return jdbc.query(
        "SELECT key FROM sluice.held_values WHERE key > ? AND key < ? ORDER BY key LIMIT ?",
        (row, _) -> new StoreKey(row.getBytes(1)),
        after.bytes(),
        RowStateQueries.endOf(after.owner()),
        limit);
  }

  @Override
  public void deleteDocument(String name) {
    jdbc.update("DELETE FROM sluice.documents WHERE name = ?", name);
  }

  @Override
  public void replaceChunks(List<ChunkHeader> replaced, Chunk chunk) {
    replaceInBuckets(List.of(new Replacement(replaced, chunk)));
  }

  @Override
  public void replaceInBuckets(List<Replacement> replacements) {
    List<ChunkHeader> added = replacements.stream().map(each -> each.chunk().header()).toList();
    List<StoreKey> buckets = added.stream().map(ChunkHeader::bucket).toList();
    Set<ChunkHeader> replaced =
        replacements.stream().flatMap(each -> each.replaced().stream()).collect(toSet());
    transactions.executeWithoutResult(_ -> {
      List<ChunkHeader> deleted =
          jdbc.query(
              DELETE_CHUNKS,
              (row, _) -> ChunkColumns.header(new StoreKey(row.getBytes(1)), row),
              Columns.keys(buckets),
              Columns.longs(replacements, each -> each.replaced().getFirst().firstOp()),
              Columns.longs(added, ChunkHeader::lastOp));
      if (!new HashSet<>(deleted).equals(replaced)) {
        throw new ChunkGoneException(buckets);
      }
      jdbc.query(
          INSERT_CHUNKS,
          _ -> {},
          Columns.keys(buckets),
          Columns.longs(added, ChunkHeader::firstOp),
          Columns.longs(added, ChunkHeader::lastOp),
          Columns.ints(added, ChunkHeader::count),
          Columns.ints(added, ChunkHeader::checksum),
          Columns.ints(added, ChunkHeader::bytes),
          Columns.longs(added, ChunkHeader::position),
          Columns.longs(added, ChunkHeader::compactedAt),
          Columns.booleans(added, ChunkHeader::supersedes),
          Columns.bytes(replacements, each -> each.chunk().body()));
    });
  }

  @Override
  public List<StoreKey> bucketsAfter(StoreKey after, int limit) {
    return jdbc.query(
        "SELECT DISTINCT key FROM sluice.chunks WHERE key > ? ORDER BY key LIMIT ?",
        (row, _) -> new StoreKey(row.getBytes(1)),
        after.bytes(),
        limit);
  }

  /** The statement's last parameter is the most rows that it may delete. */
  private static String deleteSome(String table, String condition) {
    return "DELETE FROM sluice.%1$s WHERE ctid = ANY (ARRAY(SELECT ctid FROM sluice.%1$s WHERE %2$s LIMIT ?))"
        .formatted(table, condition);
  }
}
