package dev.sluice;

import static dev.sluice.TerminalText.count;
import static java.util.stream.Collectors.joining;

import dev.sluice.admin.Inspection;
import dev.sluice.admin.Inspection.Totals;
import java.util.ArrayList;
import java.util.List;

/** An inspection, for a terminal. */
final class InspectionText {
  private static final int MAX_BUCKETS = 20;

  private InspectionText() {}

  static String of(Inspection inspection) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Sync config version %d gives this user %s."
            .formatted(inspection.version(), totals(inspection.totals(), true)));
    for (Inspection.StreamTotals stream : inspection.streams()) {
      lines.add(
          "  %s: %s"
              .formatted(
                  stream.name(),
                  stream.subscribed() ? totals(stream.totals(), true) : "not subscribed"));
      stream.errors().forEach(error -> lines.add("    " + error));
    }
    Inspection.RowVerdict row = inspection.row();
    if (row == null) {
      lines.addAll(
          List.of(
              "",
              inspection.buckets().isEmpty() ? "There are no buckets." : "The largest buckets:"));
      inspection.buckets().stream()
          .limit(MAX_BUCKETS)
          .forEach(
              bucket -> lines.add("  " + bucket.name() + ": " + totals(bucket.totals(), false)));
    } else {
      for (Inspection.Finding finding : row.findings()) {
        lines.addAll(List.of("", finding.subject()));
        finding
            .steps()
            .forEach(step -> lines.add("  %-4s  %s".formatted(step.outcome(), step.text())));
      }
      lines.addAll(List.of("", row.summary()));
    }
    return lines.stream()
        .map(line -> TerminalText.printable(line.replace('\n', ' ')) + "\n")
        .collect(joining());
  }

  private static String totals(Totals totals, boolean withBuckets) {
    return (totals.rows() == null
            ? count(totals.operations(), "operation")
            : count(totals.rows(), "row"))
        + (withBuckets ? " in " + count(totals.buckets(), "bucket") : "")
        + " ("
        + count(totals.bytes(), "byte")
        + ")";
  }
}
