package dev.sluice.admin;

import static dev.sluice.plan.run.Check.code;
import static dev.sluice.plan.run.Check.codes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.sluice.admin.Inspection.Finding;
import dev.sluice.plan.Querier;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.run.Check;
import dev.sluice.plan.run.Check.Outcome;
import dev.sluice.plan.run.Output;
import dev.sluice.plan.run.RequestTrace;
import dev.sluice.plan.run.RowTrace;
import dev.sluice.replication.StoredFamily;
import dev.sluice.source.SourceTable;
import dev.sluice.sql.Key;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import dev.sluice.sync.Access;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Follows each way in which a stream could bring a row to a user. The evaluator decides where the
 * source's row belongs, and the stored log whether it is there: a snapshot filter or lag can part
 * the two.
 */
final class StreamPaths {
  record Path(String stream, boolean delivers, List<Check> checks) {
    long progress() {
      return checks.stream().takeWhile(check -> check.outcome() != Outcome.FAIL).count();
    }

    Finding finding() {
      return Finding.of("Stream " + code(stream), delivers ? Outcome.PASS : Outcome.FAIL, checks);
    }
  }

  private final Access access;
  private final SyncPlan plan;
  private final TracedRow row;
  private final TableName table;
  private final LogStore log;
  private final StoredRows stored;
  private final Map<TablePattern, List<SourceTable>> described = new HashMap<>();

  StreamPaths(Access access, TracedRow row, LogStore log) {
    this.access = access;
    this.row = row;
    this.log = log;
    plan = access.deployment().plan();
    table = row.shape().name();
    stored = new StoredRows(log);
  }

  List<Path> all() {
    List<Path> paths = new ArrayList<>();
    for (SyncStream stream : plan.streams()) {
      for (Querier querier : stream.queriers()) {
        List<RowProjection> members = plan.families().get(querier.family()).members();
        for (StoredFamily family : access.deployment().storedFamilies(querier.family())) {
          family.members().stream()
              .map(member -> members.get(member.index()))
              .filter(member -> member.table().matches(table))
              .forEach(member -> paths.add(path(stream, querier, family, member)));
        }
      }
    }
    return paths;
  }

  private Path path(SyncStream stream, Querier querier, StoredFamily family, RowProjection member) {
    RowTrace ofRow = row.trace(member);
    RequestTrace ofUser =
        RequestTrace.of(plan, stream, querier, access.request(), access.lookups().get());
    List<Check> checks = new ArrayList<>(ofRow.checks());
    checks.addAll(missingColumns(querier, ofUser.keys().isEmpty()));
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
    String clientTable = member.clientTable(table.name());
    Check inLog = inLog(StoreKey.of(family.id(), key.json()), clientTable, shared.get());
    checks.add(inLog);
    return new Path(stream.name(), inLog.outcome() != Outcome.FAIL, checks);
  }

  /** Names the cause where a subquery's table gives nothing. */
  private List<Check> missingColumns(Querier querier, boolean decides) {
    List<Check> checks = new ArrayList<>();
    for (Querier.Step step : querier.steps()) {
      RowProjection lookup = plan.lookups().get(step.lookup());
      for (SourceTable read :
          described.computeIfAbsent(
              lookup.table(), pattern -> row.source().describe(List.of(pattern)))) {
        List<String> lacked = read.shape().columnsIn(row.source()).lackedBy(lookup);
        if (!lacked.isEmpty()) {
          Check check = RowTrace.lacks(read.name(), lacked);
          checks.add(decides ? check : Check.note(check.text()));
        }
      }
    }
    return checks;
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
      return row.excluded()
          ? Check.of(
              false, filtered + ", unless it has changed since. The bucket is too large to search.")
          : Check.note("The bucket is too large to search for the row.");
    }
    if (copies.get().isEmpty()) {
      return Check.of(
          false,
          row.excluded()
              ? filtered + ". It is synced when it next changes."
              : "The row belongs in that bucket, but is not stored there: replication is behind or has a problem with the table, or a snapshot filter left the row out at the time.");
    }
    return copies.get().stream().anyMatch(data -> Arrays.equals(data, output.data()))
        ? Check.of(
            true,
            "It is stored there for the client's table %s, as %s."
                .formatted(code(clientTable), TracedRow.json(output.data())))
        : Check.note(
            "The bucket has another version, %s: replication is behind, or another row has the same id."
                .formatted(TracedRow.json(copies.get().iterator().next())));
  }
}
