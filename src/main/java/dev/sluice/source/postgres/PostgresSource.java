package dev.sluice.source.postgres;

import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.ValueFormat;
import dev.sluice.source.CatalogStamp;
import dev.sluice.source.ChangeStream;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.FetchedRows;
import dev.sluice.source.ListedTable;
import dev.sluice.source.QueryState;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.RowOrder;
import dev.sluice.source.SlotStatus;
import dev.sluice.source.Source;
import dev.sluice.source.SourceIdentity;
import dev.sluice.source.SourceRow;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StampedTables;
import dev.sluice.source.TableScan;
import dev.sluice.source.TableShape;
import dev.sluice.source.TableTypes;
import dev.sluice.sql.Row;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** A Postgres database. It connects when first used. */
public final class PostgresSource implements Source {
  public static final String DEFAULT_SCHEMA = "public";

  /** The name that existing PowerSync set-ups already have. */
  static final String PUBLICATION = "powersync";

  private final String address;
  private final Connections connections;
  private final TypeCatalog types;

  private final Slots slots;
  private final Commits commits;
  private final Stamps stamps;
  private final EarlyWriters earlyWriters;
  private final TableReads reads;

  /**
   * Prepares the connection pools.
   *
   * @param dataSources gives a fresh data source at each call
   * @param maxPoolSize the most connections for queries, though never fewer than three
   */
  public PostgresSource(Supplier<PGSimpleDataSource> dataSources, int maxPoolSize) {
    PGSimpleDataSource server = dataSources.get();
    address =
        "%s:%d/%s"
            .formatted(
                server.getServerNames()[0].toLowerCase(Locale.ROOT),
                server.getPortNumbers()[0],
                server.getDatabaseName());
    connections = new Connections(dataSources, maxPoolSize);
    types = new TypeCatalog(connections);

    slots = new Slots(connections);
    commits = new Commits(connections);
    stamps = new Stamps(connections, commits);
    earlyWriters = new EarlyWriters(connections, commits);
    reads = new TableReads(connections);
  }

  @Override
  public String defaultSchema() {
    return DEFAULT_SCHEMA;
  }

  @Override
  public void check() {
    // A pool would answer a refused login only after its timeout.
    try (Session session = connections.openUnpooled()) {
      Prerequisites.check(session);
    }
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public SourceIdentity identify(String slot) {
    return Identities.read(connections, slot);
  }

  @Override
  public List<SourceTable> describe(Collection<TablePattern> patterns) {
    return ask(session -> TableCatalog.describe(session, patterns));
  }

  @Override
  public StampedTables describe(
      Collection<TablePattern> patterns, Collection<TablePattern> stamped) {
    return stamps.describe(patterns, stamped);
  }

  @Override
  public boolean isCurrent(CatalogStamp stamp, long[] transactionIds) {
    return stamps.isCurrent(stamp, transactionIds);
  }

  @Override
  public List<TableName> tableNames() {
    return ask(session -> TableListing.names(session));
  }

  @Override
  public List<ListedTable> listTables() {
    return ask(session -> TableListing.withColumns(session, types));
  }

  @Override
  public Optional<SlotStatus> slotStatus(String slot) {
    return slots.status(slot);
  }

  @Override
  public String positionText(long position) {
    return "%08X/%08X".formatted(position >>> 32, (int) position);
  }

  @Override
  public Optional<String> findGap(String slot, long position) {
    return slots.findGap(slot, position);
  }

  @Override
  public long createSlot(String slot) {
    return slots.create(slot);
  }

  /** Returns whether there was such a slot. */
  public boolean dropSlot(String slot) {
    return slots.drop(slot);
  }

  @Override
  public ChangeStream stream(String slot, long position) {
    slots.endReader(slot);
    return SlotStream.open(connections.openReplication(), slots, slot, position);
  }

  @Override
  public long mark() {
    return commits.mark();
  }

  @Override
  public void awaitVisible(long[] transactionIds) {
    commits.awaitVisible(transactionIds);
  }

  @Override
  public Set<Long> withUnstreamedWriters(List<TableShape> shapes) {
    return earlyWriters.tablesOf(shapes);
  }

  @Override
  public ChunkEnd readChunk(
      TableShape table, ReadFilter filter, @Nullable String cursor, Consumer<SourceRow> rows) {
    return reads.readChunk(table, filter, cursor, rows);
  }

  @Override
  public List<String> split(TableShape table, int maxCursors) {
    return reads.split(table, maxCursors);
  }

  @Override
  public int maxConcurrentReads() {
    return connections.maxReads();
  }

  @Override
  public TableScan openScan(TableShape table, ReadFilter filter) {
    return reads.openScan(table, filter);
  }

  @Override
  public ReadEstimate estimate(TableShape table, ReadFilter filter) {
    return ask(session -> ReadEstimator.estimate(LockedTable.lock(session, table), filter));
  }

  @Override
  public Optional<String> findMisfit(TableName table, String filterSql) {
    return ask(session -> ReadEstimator.findMisfit(session, table, filterSql));
  }

  @Override
  public FetchedRows fetch(
      TableShape table,
      List<String> keyColumns,
      List<SourceRow> keys,
      @Nullable String filterSql,
      int maxBytes) {
    try {
      return ask(session ->
          new RowFetcher(LockedTable.lock(session, table), keyColumns, filterSql, maxBytes)
              .fetch(keys));
    } catch (PostgresException e) {
      // A filter only saves work, so one awkward row must not stop the stream.
      if (filterSql != null && e.isAboutTheStatement()) {
        return fetch(table, keyColumns, keys, null, maxBytes);
      }
      throw e;
    }
  }

  @Override
  public boolean isNumeric(TableShape.Column column) {
    return types.isNumeric(column.typeId());
  }

  @Override
  public Function<SourceRow, Row> decoder(TableShape table, ValueFormat format) {
    return new RowDecoder(types.of(table), format, connections);
  }

  @Override
  public Map<Long, TableTypes> types(List<TableShape> shapes) {
    return ask(session -> ColumnTypes.of(session, shapes));
  }

  @Override
  public Function<SourceRow, Row> textDecoder(TableShape table) {
    return new RowDecoder(types.of(table));
  }

  @Override
  public QueryState state() {
    return commits.state();
  }

  @Override
  public QueryState select(
      TableShape table, ReadFilter filter, RowOrder order, Consumer<SourceRow> rows) {
    return reads.select(table, filter, order, rows);
  }

  @Override
  public Function<SourceRow, byte[]> identity(TableShape table, List<String> keyColumns) {
    return new RowIdentity(table, keyColumns);
  }

  private <T> T ask(Function<Session, T> question) {
    try (Session session = connections.open()) {
      return question.apply(session);
    }
  }

  @Override
  public void close() {
    connections.close();
  }
}
