package dev.sluice.admin;

import static dev.sluice.plan.run.Check.code;
import static dev.sluice.plan.run.Check.codes;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.admin.Inspection.Finding;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.run.Check;
import dev.sluice.plan.run.Check.Outcome;
import dev.sluice.plan.run.Output;
import dev.sluice.plan.run.RowTrace;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.sql.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the plan makes of a source row, whoever the user is.
 *
 * @param excluded whether it fails its table's snapshot filter
 */
record TracedRow(TableShape shape, SourceRow row, boolean excluded, Source source) {

  RowTrace trace(RowProjection projection) {
    return RowTrace.of(
        projection,
        shape.name(),
        shape.columnsIn(source),
        source.decoder(shape, projection.format()).apply(row));
  }

  /** How the row fares with all that reads its table, apart from streams. */
  List<Finding> findings(SyncPlan plan) {
    TableName table = shape.name();
    List<Finding> findings = new ArrayList<>();
    plan.snapshotFilterFor(table).map(this::snapshotFilter).ifPresent(findings::add);
    plan.lookups().stream()
        .filter(lookup -> lookup.table().matches(table))
        .map(this::subquery)
        .forEach(findings::add);
    for (var event : plan.events()) {
      RowProjection.firstFor(event.payloads(), table)
          .ifPresent(payload -> findings.add(event(event.name(), payload)));
    }
    return findings;
  }

  private Finding snapshotFilter(SnapshotFilter filter) {
    Check check =
        Check.of(
            !excluded,
            (excluded
                    ? "The row fails %s, so a snapshot skips it. Later changes to it are not filtered."
                    : "The row passes %s, so a snapshot reads it.")
                .formatted(code(filter.sql())));
    return Finding.of("Snapshot filter " + code(filter.pattern()), check.outcome(), List.of(check));
  }

  private Finding subquery(RowProjection lookup) {
    RowTrace trace = trace(lookup);
    List<Check> checks = new ArrayList<>(trace.checks());
    List<Key> results =
        trace.outputs().stream().map(output -> Key.fromJson(output.data())).distinct().toList();
    if (!results.stream().allMatch(Key.EMPTY::equals)) {
      checks.add(Check.of(true, "It gives the subquery " + codes(results) + "."));
    }
    return Finding.of("Subquery that reads this table", Outcome.NOTE, checks);
  }

  private Finding event(String name, RowProjection payload) {
    RowTrace trace = trace(payload);
    List<Check> checks = new ArrayList<>(trace.checks());
    for (Output output : trace.outputs()) {
      checks.add(
          Check.of(
              true, "The row raises the event, with the payload " + json(output.data()) + "."));
    }
    return Finding.of(
        "Event " + code(name), trace.outputs().isEmpty() ? Outcome.FAIL : Outcome.PASS, checks);
  }

  List<Inspection.Column> columns() {
    return IntStream.range(0, shape.columns().size()).mapToObj(this::column).toList();
  }

  private Inspection.Column column(int i) {
    String value =
        row.length(i) < 0
            ? null
            : Check.shortened(new String(row.buffer(), row.offset(i), row.length(i), UTF_8));
    return new Inspection.Column(shape.columns().get(i).name(), value);
  }

  static String json(byte[] utf8) {
    return code(new String(utf8, UTF_8));
  }
}
