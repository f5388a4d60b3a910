package dev.sluice.admin;

import static dev.sluice.plan.Check.code;
import static dev.sluice.plan.Check.codes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.sluice.admin.Inspection.Finding;
import dev.sluice.admin.Inspection.RowVerdict;
import dev.sluice.plan.Check;
import dev.sluice.plan.Check.Outcome;
import dev.sluice.plan.Output;
import dev.sluice.plan.Querier;
import dev.sluice.plan.RequestTrace;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowTrace;
import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.plan.TableName;
import dev.sluice.replication.ReplicationStatus;
import dev.sluice.replication.StoredFamily;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.sql.Key;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import dev.sluice.sync.Access;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Says why a row reaches a user or does not. The evaluator decides where the source's row belongs,
 * and the stored log whether it is there: a snapshot filter or lag can part the two.
 */
final class RowExplainer {
  /** One way in which a stream could bring the row to the user. */
  private record Path(String stream, boolean delivers, List<Check> checks) {
    long progress() {
      return checks.stream().takeWhile(check -> check.outcome() != Outcome.FAIL).count();
    }
  }

  private final Access access;
  private final SyncPlan plan;
  private final WantedRow wanted;
  private final SourceRow row;
  private final TableName table;
  private final Source source;
  private final LogStore log;
  private final StoredRows stored;

  private RowExplainer(
      Access access, WantedRow wanted, SourceRow row, Source source, LogStore log) {
    this.access = access;
    this.wanted = wanted;
    this.row = row;
    this.source = source;
    this.log = log;
    plan = access.deployment().plan();
    table = wanted.table().shape().name();
    stored = new StoredRows(log);
  }

  static RowVerdict explain(
      Access access, WantedRow wanted, Source source, LogStore log, ReplicationStatus replication) {
    SourceRow row = wanted.row();
    return row == null
        ? new RowVerdict(
            false,
            WantedRow.isReadBy(access.deployment().plan(), wanted.table())
                ? "The source has no row with this key. Write the key exactly as the source prints it."
                : "This user does not get the row. " + unselected(wanted.table().name()),
            List.of(),
            List.of())
        : new RowExplainer(access, wanted, row, source, log).verdict(replication);
  }

  private RowVerdict verdict(ReplicationStatus replication) {
    List<Path> paths = plan.streams().stream().flatMap(this::paths).toList();
    List<Finding> findings = new ArrayList<>();
    paths.forEach(path ->
        findings.add(
            Finding.of(
                "Stream " + code(path.stream),
                path.delivers ? Outcome.PASS : Outcome.FAIL,
                path.checks)));
    plan.snapshotFilterFor(table).map(this::snapshotFilter).ifPresent(findings::add);
    plan.lookups().stream()
        .filter(lookup -> lookup.table().matches(table))
        .map(this::subquery)
        .forEach(findings::add);
    plan.events()
        .forEach(event ->
            RowProjection.firstFor(event.payloads(), table)
                .ifPresent(payload -> findings.add(event(event.name(), payload))));
    List<Check> caveats = caveats(replication);
    if (!caveats.isEmpty()) {
      findings.add(Finding.of("Why devices may differ from this", Outcome.NOTE, caveats));
    }
    return new RowVerdict(
        paths.stream().anyMatch(Path::delivers), summary(paths), columns(), findings);
  }

  private List<Check> caveats(ReplicationStatus replication) {
    List<Check> caveats = new ArrayList<>();
    wanted.table().problems().forEach(problem -> caveats.add(Check.note(problem.message())));
    if (replication.lag().toSeconds() > 0) {
      caveats.add(
          Check.note("Replication is " + replication.lag().toSeconds() + " s behind the source."));
    }
    return caveats;
  }

  private String summary(List<Path> paths) {
    List<String> delivering =
        paths.stream().filter(Path::delivers).map(Path::stream).distinct().toList();
    if (!delivering.isEmpty()) {
      return "This user gets the row, through " + codes(delivering) + ".";
    }
    return "This user does not get the row. "
        + paths.stream()
            .max(Comparator.comparingLong(Path::progress))
            .flatMap(path -> Check.firstFailure(path.checks))
            .map(Check::text)
            .orElse(unselected(table));
  }

  private static String unselected(TableName table) {
    return "No stream selects from " + code(table.describe()) + ".";
  }

  private Stream<Path> paths(SyncStream stream) {
    return stream.queriers().stream()
        .flatMap(querier ->
            access.deployment().storedFamilies(querier.family()).stream()
                .flatMap(family ->
                    family.members().stream()
                        .map(member ->
                            plan.families().get(querier.family()).members().get(member.index()))
                        .filter(member -> member.table().matches(table))
                        .map(member -> path(stream, querier, family, member))));
  }

  private Path path(SyncStream stream, Querier querier, StoredFamily family, RowProjection member) {
    RowTrace ofRow = trace(member);
    RequestTrace ofUser =
        RequestTrace.of(plan, stream, querier, access.request(), access.lookups().get());
    List<Check> checks = new ArrayList<>(ofRow.checks());
    checks.addAll(ofUser.checks());
    if (ofRow.outputs().isEmpty() || ofUser.keys().isEmpty()) {
      return new Path(stream.name(), false, checks);
    }
    Set<Key> held = Set.copyOf(ofUser.keys());
    Optional<Output> shared =
        ofRow.outputs().stream().filter(output -> held.contains(output.key())).findFirst();
    if (shared.isEmpty()) {
      checks.add(apart(ofRow.outputs().stream().map(Output::key).toList(), ofUser.keys()));
      return new Path(stream.name(), false, checks);
    }
    Key key = shared.get().key();
    checks.add(
        Check.of(
            true,
            key.equals(Key.EMPTY)
                ? "The row is in the query's only bucket, which the user has."
                : "The user has the row's bucket, " + code(key) + "."));
    String clientTable = member.bind(table, wanted.table().shape().columnNames()).outputTable();
    Check inLog = inLog(StoreKey.of(family.id(), key.json()), clientTable, shared.get());
    checks.add(inLog);
    return new Path(stream.name(), inLog.outcome() != Outcome.FAIL, checks);
  }

  private static Check apart(List<Key> ofRow, List<Key> ofUser) {
    Function<Key, String> untyped = key -> key.toString().replace("\"", "");
    Set<String> alike = ofRow.stream().map(untyped).collect(toSet());
    return Check.of(
        false,
        "The row is in bucket %s, but the user has %s.%s"
            .formatted(
                codes(ofRow),
                codes(ofUser),
                ofUser.stream().map(untyped).anyMatch(alike::contains)
                    ? " Text never equals a number: CAST one side."
                    : ""));
  }

  private Check inLog(StoreKey bucket, String clientTable, Output output) {
    byte[] type = clientTable.getBytes(UTF_8);
    Optional<Collection<byte[]>> copies =
        stored
            .<byte[]>play(
                log.headers(List.of(bucket), access.checkpoint().op()),
                put ->
                    Arrays.equals(put.id(), output.id()) && Arrays.equals(put.type(), type)
                        ? put.data()
                        : null)
            .map(Map::values);
    String filtered = "The snapshot filter kept the row out of the first copy of its table";
    if (copies.isEmpty()) {
      return wanted.excluded()
          ? Check.of(
              false, filtered + ", unless it has changed since. The bucket is too large to search.")
          : Check.note("The bucket is too large to search for the row.");
    }
    if (copies.get().isEmpty()) {
      return Check.of(
          false,
          wanted.excluded()
              ? filtered + ". It is synced when it next changes."
              : "The row belongs in that bucket, but is not stored there: replication is behind or has a problem with the table, or a snapshot filter left the row out at the time.");
    }
    return copies.get().stream().anyMatch(data -> Arrays.equals(data, output.data()))
        ? Check.of(
            true,
            "It is stored there for the client's table %s, as %s."
                .formatted(code(clientTable), json(output.data())))
        : Check.note(
            "The bucket has another version, %s: replication is behind, or another row has the same id."
                .formatted(json(copies.get().iterator().next())));
  }

  private Finding snapshotFilter(SnapshotFilter filter) {
    Check check =
        Check.of(
            !wanted.excluded(),
            (wanted.excluded()
                    ? "The row fails %s, so a snapshot skips it. Later changes to it are not filtered."
                    : "The row passes %s, so a snapshot reads it.")
                .formatted(code(filter.sql())));
    return Finding.of("Snapshot filter " + code(filter.pattern()), check.outcome(), List.of(check));
  }

  private Finding subquery(RowProjection lookup) {
    RowTrace trace = trace(lookup);
    List<Check> checks = new ArrayList<>(trace.checks());
    if (trace.outputs().stream()
        .anyMatch(output -> !Key.fromJson(output.data()).equals(Key.EMPTY))) {
      checks.add(
          Check.of(
              true,
              "It gives the subquery %s."
                  .formatted(
                      codes(
                          trace.outputs().stream()
                              .map(output -> Key.fromJson(output.data()))
                              .distinct()
                              .toList()))));
    }
    return Finding.of("Subquery that reads this table", Outcome.NOTE, checks);
  }

  private Finding event(String name, RowProjection payload) {
    RowTrace trace = trace(payload);
    List<Check> checks = new ArrayList<>(trace.checks());
    trace
        .outputs()
        .forEach(output ->
            checks.add(
                Check.of(
                    true,
                    "The row raises the event, with the payload " + json(output.data()) + ".")));
    return Finding.of(
        "Event " + code(name), trace.outputs().isEmpty() ? Outcome.FAIL : Outcome.PASS, checks);
  }

  private RowTrace trace(RowProjection projection) {
    TableShape shape = wanted.table().shape();
    return RowTrace.of(
        projection,
        table,
        shape.columnNames(),
        source.decoder(shape, projection.format()).apply(row));
  }

  private List<Inspection.Column> columns() {
    List<String> names = wanted.table().shape().columnNames();
    return IntStream.range(0, names.size())
        .mapToObj(i ->
            new Inspection.Column(
                names.get(i),
                row.length(i) < 0
                    ? null
                    : Check.shortened(
                        new String(row.buffer(), row.offset(i), row.length(i), UTF_8))))
        .toList();
  }

  private static String json(byte[] utf8) {
    return code(new String(utf8, UTF_8));
  }
}
