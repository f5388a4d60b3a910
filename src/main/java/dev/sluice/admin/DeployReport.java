package dev.sluice.admin;

import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.replication.DeployPreview;
import dev.sluice.replication.DeployPreview.TableRead;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a deploy would do.
 *
 * @param tables first those that it reads, and within each kind the largest first
 * @param notes say which tables have no estimate, and why
 */
@ApiJson
public record DeployReport(
    List<Definition> kept,
    List<Definition> added,
    List<Definition> retired,
    List<String> downloadedAgain,
    List<Table> tables,
    List<String> notes) {
  private static final int MAX_ESTIMATES = 50;
  private static final Duration MAX_ESTIMATING = Duration.ofSeconds(5);

  private static final Comparator<TableRead> COSTLIEST_FIRST =
      Comparator.comparing(TableRead::needed)
          .thenComparingLong(read -> read.table().estimatedBytes())
          .reversed();

  public record Definition(String kind, String name, List<String> tables) {}

  @ApiJson
  public record Table(
      String schema,
      String name,
      boolean read,
      long bytes,
      @Nullable String filterPattern,
      @Nullable Estimate estimate) {}

  @ApiJson
  public record Estimate(
      @Nullable String predicate,
      long rowsRead,
      long rowsKept,
      String method,
      List<String> indexes,
      List<String> suggestedIndexes) {}

  static DeployReport of(DeployPreview preview, SyncPlan plan, Source source) {
    Instant deadline = Instant.now().plus(MAX_ESTIMATING);
    List<Table> tables = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    int tried = 0;
    for (TableRead read : preview.tables().stream().sorted(COSTLIEST_FIRST).toList()) {
      Estimate estimate = null;
      if (tried < MAX_ESTIMATES && Instant.now().isBefore(deadline)) {
        tried++;
        estimate = estimate(read, source, notes);
      }
      TableName name = read.table().shape().name();
      tables.add(
          new Table(
              name.schema(),
              name.name(),
              read.needed(),
              read.table().estimatedBytes(),
              plan.snapshotFilterFor(name).map(SnapshotFilter::pattern).orElse(null),
              estimate));
    }
    if (tried < tables.size()) {
      notes.add(
          "To answer quickly, only the first %d of the %d tables were estimated."
              .formatted(tried, tables.size()));
    }
    return new DeployReport(
        definitions(preview.kept()),
        definitions(preview.added()),
        definitions(preview.retired()),
        preview.downloadedAgain(),
        tables,
        notes);
  }

  private static @Nullable Estimate estimate(TableRead read, Source source, List<String> notes) {
    String failure;
    try {
      switch (source.estimate(read.table().shape(), read.filter())) {
        case ReadEstimate.Accepted accepted -> {
          return new Estimate(
              accepted.predicate(),
              accepted.rowsRead(),
              accepted.rowsKept(),
              method(read, accepted),
              accepted.indexes(),
              accepted.indexStatements());
        }
        case ReadEstimate.Rejected(String reason) -> failure = reason;
      }
    } catch (SourceException e) {
      failure = e.getMessage();
    }
    notes.add("Table %s has no estimate: %s".formatted(read.table().shape().name(), failure));
    return null;
  }

  private static String method(TableRead read, ReadEstimate.Accepted estimate) {
    if (read.table().key().isEmpty()) {
      return "single_pass";
    }
    return estimate.indexes().isEmpty() ? "pages" : "index";
  }

  private static List<Definition> definitions(List<DeployPreview.Item> items) {
    return items.stream()
        .map(item ->
            new Definition(
                item.kind(),
                item.name(),
                item.tables().stream().map(TablePattern::describe).distinct().toList()))
        .toList();
  }
}
