package dev.sluice.plan.compiler;

import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.EventSql;
import dev.sluice.plan.SyncPlan;
import dev.sluice.sql.Span;
import dev.sluice.yaml.YamlException;
import dev.sluice.yaml.YamlFile;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * Compiles a sync config. Every dialect takes the same path: its SQL is parsed, resolved into
 * sources and a {@link Condition}, multiplied out into {@link Branch branches}, and planned as row
 * projections and queriers. A fault ends at most one query, so one pass reports them all.
 */
public final class PlanCompiler {
  private final YamlFields root;
  private final int edition;
  private final Context context;
  private final Diagnostics diagnostics;
  private final PlanBuilder plan = new PlanBuilder();

  private PlanCompiler(YamlNode document, String defaultSchema, SchemaChecks schema) {
    root =
        document.fields(
            "config",
            "streams",
            "bucket_definitions",
            "with",
            "event_definitions",
            "initial_snapshot_filters");
    ConfigSection config = ConfigSection.read(root, defaultSchema);
    edition = config.edition();
    diagnostics = document.diagnostics();
    context = new Context(config.options(), diagnostics, document.budget(), schema);
  }

  public static Compilation compile(String yaml, String defaultSchema) {
    return compile(yaml, defaultSchema, null);
  }

  /** Also checks the config against the source's tables and columns, if they are given. */
  public static Compilation compile(
      String yaml, String defaultSchema, @Nullable SourceSchema source) {
    var diagnostics = new Diagnostics(yaml);
    try {
      var file = new YamlFile(yaml);
      Node root = file.parse().orElse(null);
      if (root != null) {
        var document = new YamlNode(root, "The sync config", file, diagnostics, new Budget());
        return new PlanCompiler(document, defaultSchema, new SchemaChecks(source, diagnostics))
            .compile(document);
      }
      diagnostics.error(
          new Span(0, 0), "The sync config is empty. Start with `config` and `streams`.");
    } catch (YamlException e) {
      diagnostics.error(e.span(), String.valueOf(e.getMessage()));
    } catch (Budget.ExceededException e) {
      diagnostics.error(e.span, String.valueOf(e.getMessage()));
    }
    return new Compilation(null, diagnostics.all(), Map.of(), Map.of());
  }

  /**
   * Compiles the events of a stored plan that has only their SQL.
   *
   * @throws IllegalArgumentException if the SQL has errors
   */
  public static List<EventDefinition> compileEvents(EventSql stored) {
    return EventCompiler.compile(stored);
  }

  private Compilation compile(YamlNode document) {
    if (document.isMap() && !root.has("streams") && !root.has("bucket_definitions")) {
      int start = document.span().start();
      diagnostics.error(
          new Span(start, start),
          "The sync config needs `streams`" + (edition == 3 ? "." : " or `bucket_definitions`."));
    }
    checkEdition();
    List<YamlNode.Entry> definitions = root.entries("bucket_definitions");
    // A query's rank depends on those before it in the file.
    boolean streamsComeFirst = startOf("streams") < startOf("bucket_definitions");
    if (streamsComeFirst) {
      compileStreams(definitions);
    }
    definitions.forEach(
        definition -> new BucketDefinitionCompiler(definition, context, plan).compile());
    if (!streamsComeFirst) {
      compileStreams(definitions);
    }
    var events = new EventCompiler(context);
    root.entries("event_definitions").forEach(events::add);
    var filters = new SnapshotFilterReader(context);
    root.entries("initial_snapshot_filters").forEach(filters::add);
    SyncPlan built = plan.build(events.events(), events.sql(), filters.filters());
    if (diagnostics.errorCount() == 0) {
      filters.checkAgainst(built);
    }
    context.schema().checkColumns(built);
    return new Compilation(
        built, diagnostics.all(), filters.positions(), context.schema().firstMentions());
  }

  private void checkEdition() {
    if (edition == 3) {
      root.entry("bucket_definitions")
          .ifPresent(entry ->
              entry
                  .key()
                  .error(
                      "Edition 3 has no bucket definitions. Rewrite them as streams, or set `edition: 2`."));
    } else {
      root.refuseBeforeEdition3("with");
    }
    if (edition == 2) {
      root.entry("streams")
          .ifPresent(entry ->
              entry
                  .key()
                  .warn(
                      "These are edition 2 streams. Edition 3 adds joins, `with` and several queries in a stream."));
    }
  }

  private int startOf(String key) {
    return root.entry(key).map(entry -> entry.key().span().start()).orElse(0);
  }

  private void compileStreams(List<YamlNode.Entry> bucketDefinitions) {
    Set<String> bucketNames = bucketDefinitions.stream().map(YamlNode.Entry::name).collect(toSet());
    NamedSubqueries global = NamedSubqueries.none().with(root.entries("with"), context);
    int errorsBefore = diagnostics.errorCount();
    for (YamlNode.Entry stream : root.entries("streams")) {
      var compiler =
          new StreamCompiler(
              stream, edition == 2 ? Dialect.STREAM_2 : Dialect.STREAM_3, context, plan);
      if (edition == 1) {
        compiler.queryKey().error("Edition 1 has no streams. Set `edition: 3` under `config`.");
      }
      if (bucketNames.contains(stream.name())) {
        stream.key().error("A bucket definition has this name too. Rename one.");
      }
      compiler.compile(global);
    }
    // A query that failed may be the one that uses an entry.
    if (diagnostics.errorCount() == errorsBefore) {
      global.warnOfUnused();
    }
  }
}
