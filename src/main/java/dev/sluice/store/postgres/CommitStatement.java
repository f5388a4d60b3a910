package dev.sluice.store.postgres;

import static dev.sluice.store.postgres.Columns.bytes;
import static dev.sluice.store.postgres.Columns.ints;
import static dev.sluice.store.postgres.Columns.longs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.store.Batch;
import dev.sluice.store.Chunk;
import dev.sluice.store.CommitCodec;
import dev.sluice.store.LookupEntry;
import dev.sluice.store.Progress;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Writes a batch as one statement, with a {@code WITH} clause for each kind of record that it has.
 *
 * <p>Several statements sent together would not do: the driver may put a Sync between them, which
 * ends the implicit transaction. The main query reads the fence, so that runs first, and its error
 * undoes the lot. Its row lock lasts until the commit, which is what a takeover waits for.
 *
 * <p>Updates and deletes find each row with a subquery of its own and then go by {@code ctid}. A
 * join, planned while the table was small, might scan all of it.
 */
final class CommitStatement {
  private static final String FENCE =
      """
      WITH fence AS (
        UPDATE sluice.progress SET token = sluice.fence(token, ?), term = token,
          sequence = sluice.follow(sequence, rewound_at, ?, ?), last_op = ?,
          checkpoint_op = ?, checkpoint_position = ?, checkpoint_layout = ?, position = ?,
          partial_transaction = ?, partial_changes = ?, ahead_until = ?,
          last_transaction = ?, last_committed_at = ?
        WHERE id = 1 RETURNING 1),
      commit_record AS (INSERT INTO sluice.commits (sequence, term, body) VALUES (?, ?, ?))
      """;
  // In the select list, unnest streams. In FROM it would first copy the arrays, perhaps to disk.
  private static final String ADD_CHUNKS =
      """
      , added_chunks AS (
        INSERT INTO sluice.chunks
          (key, first_op, last_op, count, checksum, bytes, position, supersedes, body)
        SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
          unnest(?), unnest(?))
      """;
  // In key order, neighbouring inserts share index pages.
  private static final String ADD_STATES =
      """
      , added_states AS (
        INSERT INTO sluice.row_states (key, definition, entry)
        SELECT unnest(?), unnest(?), unnest(?) ORDER BY 1)
      """;
  private static final String CHANGE_STATES =
      """
      , changed_states AS (
        INSERT INTO sluice.row_states (key, definition, entry)
        SELECT unnest(?), unnest(?), unnest(?) ORDER BY 1
        ON CONFLICT (key, definition) DO UPDATE SET entry = excluded.entry)
      """;
  private static final String REMOVE_STATES =
      """
      , removed_states AS (
        DELETE FROM sluice.row_states WHERE ctid = ANY (ARRAY(
          SELECT (SELECT ctid FROM sluice.row_states s
                  WHERE s.key = named.key AND s.definition = named.definition)
          FROM (SELECT unnest(?) AS key, unnest(?) AS definition) named)))
      """;
  private static final String HOLD_VALUES =
      """
      , held AS (
        INSERT INTO sluice.held_values (key, value) SELECT unnest(?), unnest(?)
        ON CONFLICT (key) DO UPDATE SET value = excluded.value)
      """;
  private static final String RELEASE_VALUES =
      ", released AS (DELETE FROM sluice.held_values WHERE key = ANY (?))\n";
  private static final String ADD_LOOKUPS =
      """
      , added_lookups AS (
        INSERT INTO sluice.lookups (key, from_op, to_op, value)
        SELECT unnest(?), unnest(?), unnest(?), unnest(?))
      """;
  private static final String END_LOOKUPS =
      """
      , ended_lookups AS (
        UPDATE sluice.lookups SET to_op = ended.to_op
        FROM (SELECT (SELECT ctid FROM sluice.lookups l
                      WHERE l.key = named.key AND l.from_op = named.from_op) AS found, to_op
              FROM (SELECT unnest(?) AS key, unnest(?) AS from_op, unnest(?) AS to_op) named
              OFFSET 0) ended
        WHERE ctid = ended.found)
      """;
  private static final String WRITE_DOCUMENTS =
      """
      , written_documents AS (
        INSERT INTO sluice.documents (name, body) SELECT unnest(?), unnest(?)
        ON CONFLICT (name) DO UPDATE SET body = excluded.body)
      """;
  private static final String DELETE_DOCUMENTS =
      ", deleted_documents AS (DELETE FROM sluice.documents WHERE name = ANY (?))\n";
  private static final String NOTIFY =
      "SELECT pg_notify('" + Notifications.COMMITS + "', ?) IS NULL FROM fence";

  private final StringBuilder sql = new StringBuilder(2048);
  private final List<Object> parameters = new ArrayList<>();

  CommitStatement(Batch batch, long token, long rewoundAt, String processId) {
    addProgress(batch, token, rewoundAt);
    addChunks(batch.chunks());
    addStates(ADD_STATES, batch.addedStates());
    addStates(CHANGE_STATES, batch.changedStates());
    removeStates(batch.removedStates());
    addHeldValues(batch.heldValues());
    addLookups(batch.addedLookups());
    endLookups(batch.endedLookups());
    addDocuments(batch.documents());
    add(NOTIFY, processId);
  }

  void run(JdbcTemplate jdbc) {
    jdbc.query(sql.toString(), _ -> {}, parameters.toArray());
  }

  private void addProgress(Batch batch, long token, long rewoundAt) {
    Progress progress = batch.progress();
    add(
        FENCE,
        token,
        progress.sequence(),
        rewoundAt,
        progress.lastOp(),
        progress.checkpoint().op(),
        progress.checkpoint().position(),
        progress.checkpoint().layout(),
        progress.position(),
        progress.partialTransaction(),
        progress.partialChanges(),
        progress.aheadUntil(),
        progress.lastTransaction().commitPosition(),
        progress.lastTransaction().committedAt(),
        progress.sequence(),
        token,
        CommitCodec.encode(batch.commit()));
  }

  private void addChunks(List<Chunk> chunks) {
    if (!chunks.isEmpty()) {
      add(
          ADD_CHUNKS,
          bytes(chunks, chunk -> chunk.header().bucket().bytes()),
          longs(chunks, chunk -> chunk.header().firstOp()),
          longs(chunks, chunk -> chunk.header().lastOp()),
          ints(chunks, chunk -> chunk.header().count()),
          ints(chunks, chunk -> chunk.header().checksum()),
          ints(chunks, chunk -> chunk.header().bytes()),
          longs(chunks, chunk -> chunk.header().position()),
          Columns.booleans(chunks, chunk -> chunk.header().supersedes()),
          bytes(chunks, Chunk::body));
    }
  }

  private void addStates(String clause, List<RowState> states) {
    if (!states.isEmpty()) {
      add(
          clause,
          rowKeys(states),
          ints(states, RowState::definition),
          bytes(states, RowState::entry));
    }
  }

  private void removeStates(List<RowState> states) {
    if (!states.isEmpty()) {
      add(REMOVE_STATES, rowKeys(states), ints(states, RowState::definition));
    }
  }

  private static byte[][] rowKeys(List<RowState> states) {
    return bytes(states, state -> state.row().bytes());
  }

  private void addHeldValues(Map<StoreKey, byte[]> values) {
    List<StoreKey> held = new ArrayList<>();
    List<StoreKey> released = new ArrayList<>();
    values.forEach((row, value) -> (value.length == 0 ? released : held).add(row));
    if (!held.isEmpty()) {
      add(HOLD_VALUES, Columns.keys(held), bytes(held, row -> requireNonNull(values.get(row))));
    }
    if (!released.isEmpty()) {
      add(RELEASE_VALUES, (Object) Columns.keys(released));
    }
  }

  private void addLookups(List<LookupEntry> entries) {
    if (!entries.isEmpty()) {
      addLookupSpans(ADD_LOOKUPS, entries);
      parameters.add(bytes(entries, LookupEntry::value));
    }
  }

  private void endLookups(List<LookupEntry> entries) {
    if (!entries.isEmpty()) {
      addLookupSpans(END_LOOKUPS, entries);
    }
  }

  private void addLookupSpans(String clause, List<LookupEntry> entries) {
    add(
        clause,
        bytes(entries, entry -> entry.key().bytes()),
        longs(entries, LookupEntry::fromOp),
        longs(entries, LookupEntry::toOp));
  }

  private void addDocuments(Map<String, String> documents) {
    List<String> written = new ArrayList<>();
    List<String> deleted = new ArrayList<>();
    documents.forEach((name, text) -> (text.isEmpty() ? deleted : written).add(name));
    if (!written.isEmpty()) {
      add(
          WRITE_DOCUMENTS,
          written.toArray(String[]::new),
          bytes(written, name -> requireNonNull(documents.get(name)).getBytes(UTF_8)));
    }
    if (!deleted.isEmpty()) {
      add(DELETE_DOCUMENTS, (Object) deleted.toArray(String[]::new));
    }
  }

  private void add(String clause, Object... values) {
    sql.append(clause);
    Collections.addAll(parameters, values);
  }
}
