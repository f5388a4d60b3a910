package dev.sluice.admin;

import static dev.sluice.plan.run.Check.code;
import static dev.sluice.plan.run.Check.codes;

import dev.sluice.admin.Inspection.Finding;
import dev.sluice.admin.Inspection.RowVerdict;
import dev.sluice.admin.StreamPaths.Path;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.run.Check;
import dev.sluice.plan.run.Check.Outcome;
import dev.sluice.replication.ReplicationStatus;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.SourceTable;
import dev.sluice.store.LogStore;
import dev.sluice.sync.Access;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Says why a row reaches a user or does not. */
record RowExplainer(Source source, LogStore log, ReplicationStatus replication) {

  RowVerdict explain(Access access, WantedRow wanted) {
    SyncPlan plan = access.deployment().plan();
    SourceTable table = wanted.table();
    SourceRow found = wanted.row();
    if (found == null) {
      String summary =
          WantedRow.isReadBy(plan, table)
              ? "The source has no row with this key. Write the key exactly as the source prints it."
              : summary(List.of(), table.name());
      return new RowVerdict(false, summary, List.of(), List.of());
    }
    var row = new TracedRow(table.shape(), found, wanted.excluded(), source);
    List<Path> paths = new StreamPaths(access, row, log).all();
    List<Finding> findings = new ArrayList<>(paths.stream().map(Path::finding).toList());
    findings.addAll(new DeviceRows(access, log).findings(row));
    findings.addAll(row.findings(plan));
    List<Check> caveats = caveats(table);
    if (!caveats.isEmpty()) {
      findings.add(Finding.of("Why devices may differ from this", Outcome.NOTE, caveats));
    }
    return new RowVerdict(
        paths.stream().anyMatch(Path::delivers),
        summary(paths, table.name()),
        row.columns(),
        findings);
  }

  private List<Check> caveats(SourceTable table) {
    List<Check> caveats = new ArrayList<>();
    table.problems().forEach(problem -> caveats.add(Check.note(problem.message())));
    if (replication.lag().toSeconds() > 0) {
      caveats.add(
          Check.note("Replication is " + replication.lag().toSeconds() + " s behind the source."));
    }
    return caveats;
  }

  private static String summary(List<Path> paths, TableName table) {
    List<String> delivering =
        paths.stream().filter(Path::delivers).map(Path::stream).distinct().toList();
    if (!delivering.isEmpty()) {
      return "This user gets the row, through " + codes(delivering) + ".";
    }
    return "This user does not get the row. "
        + paths.stream()
            .max(Comparator.comparingLong(Path::progress))
            .flatMap(path -> Check.firstFailure(path.checks()))
            .map(Check::text)
            .orElse("No stream selects from " + code(table.describe()) + ".");
  }
}
