package dev.sluice;

import dev.sluice.admin.DeployReport;
import dev.sluice.admin.DeployReport.Definition;
import dev.sluice.admin.DeployReport.Estimate;
import dev.sluice.admin.DeployReport.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** What a deploy would do, as people read it. */
final class DeployText {
  private DeployText() {}

  static String of(DeployReport deploy) {
    List<Table> toRead = deploy.tables().stream().filter(Table::read).toList();
    return section("Definitions kept", deploy.kept(), DeployText::definition)
        + section("Definitions added", deploy.added(), DeployText::definition)
        + section("Definitions retired", deploy.retired(), DeployText::definition)
        + section("Tables to read", toRead, DeployText::table)
        + section("Streams that clients would download again", deploy.downloadedAgain(), s -> s)
        + (deploy.notes().isEmpty() ? "" : section("Notes", deploy.notes(), note -> note));
  }

  private static <T> String section(String title, List<T> items, Function<T, String> describe) {
    var text = new StringBuilder(title + ": " + (items.isEmpty() ? "none" : items.size()) + "\n");
    items.forEach(item -> text.append(describe.apply(item).indent(2)));
    return TerminalText.printable(text.toString());
  }

  private static String definition(Definition definition) {
    return (definition.kind() + " " + definition.name()).strip()
        + " on "
        + String.join(", ", definition.tables());
  }

  private static String table(Table table) {
    List<String> lines = new ArrayList<>(List.of(table.schema() + "." + table.name()));
    if (table.filterPattern() != null) {
      lines.add("snapshot filter: " + table.filterPattern());
    }
    Estimate estimate = table.estimate();
    if (estimate != null) {
      if (estimate.predicate() != null) {
        lines.add("where: " + estimate.predicate());
      }
      lines.add(
          String.format(
              Locale.ROOT,
              "estimated rows: %,d kept of %,d read%s",
              estimate.rowsKept(),
              estimate.rowsRead(),
              estimate.indexes().isEmpty() ? "" : ", by " + String.join(", ", estimate.indexes())));
      estimate.suggestedIndexes().forEach(statement -> lines.add("faster with: " + statement));
    }
    return String.join("\n  ", lines);
  }
}
