package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.ColumnProblems;
import dev.sluice.source.Imprint;
import dev.sluice.source.Problem;
import dev.sluice.source.SourceTable;
import dev.sluice.source.TableShape;
import dev.sluice.store.Sha256;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** The newest plan, and the source's tables that it or a running plan reads. */
record Survey(int version, int generation, SyncPlan plan, List<SourceTable> tables) {
  /**
   * Stored with each survey's outcome, so that the next start can tell whether tables have changed.
   */
  record Digest(String digest) {}

  /** What decides how a table is replicated; its size changes all the time and is left out. */
  private record Traits(
      TableName name, TableShape shape, List<String> key, Imprint imprint, boolean readable) {

    static Traits of(SourceTable table) {
      return new Traits(
          table.name(), table.shape(), table.key(), table.imprint(), table.readable());
    }
  }

  ReadTerms termsFor(TableName table) {
    return ReadTerms.of(plan, generation, table);
  }

  /**
   * The tables that the stream carries, with partitions in place of their parents where it does so.
   */
  List<SourceTable> streamed() {
    return tables.stream().flatMap(table -> table.streamedParts().stream()).toList();
  }

  Digest digest() {
    String traits = streamed().stream().map(Traits::of).toList().toString();
    return new Digest(HexFormat.of().formatHex(Sha256.of(traits.getBytes(UTF_8))));
  }

  List<Problem> problems() {
    List<Problem> problems = new ArrayList<>();
    Set<TableName> found = new HashSet<>();
    for (SourceTable table : tables) {
      found.add(table.name());
      problems.addAll(table.problems());
    }
    for (TablePattern pattern : plan.tables()) {
      var name = new TableName(pattern.schema(), pattern.name());
      if (!pattern.hasWildcard() && !found.contains(name)) {
        problems.add(
            new Problem(
                false, "Table " + name + " does not exist. It counts as empty until it does."));
      }
    }
    problems.addAll(ColumnProblems.of(plan, tables));
    return problems;
  }
}
