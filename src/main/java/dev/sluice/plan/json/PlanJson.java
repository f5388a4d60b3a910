package dev.sluice.plan.json;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.EventSql;
import dev.sluice.plan.Family;
import dev.sluice.plan.Options;
import dev.sluice.plan.Querier;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.AllColumns;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.Field;
import dev.sluice.plan.RowProjection.LookupValues;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.plan.RowProjection.Payload;
import dev.sluice.plan.RowProjection.Rank;
import dev.sluice.plan.Selection;
import dev.sluice.plan.Selection.Expansion;
import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.ValueFormat;
import dev.sluice.plan.compiler.PlanCompiler;
import java.util.List;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The stored form of a plan. It outlives the code that wrote it, so every name is spelled out here.
 * A reader ignores fields that it does not know: a change that it must not ignore needs a new
 * version. Data binding would be shorter, but adds 75 ms to the first deploy and 40 ms to a start.
 */
public final class PlanJson {
  private static final int FIRST_VERSION = 1;

  /** For a plan with ranks, which a leader that ignored them would fill in the wrong order. */
  private static final int VERSION = 2;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private PlanJson() {}

  public static String write(SyncPlan plan) {
    ObjectNode stored =
        object()
            .put("version", hasRanks(plan) ? VERSION : FIRST_VERSION)
            .set("families", array(plan.families(), PlanJson::writeFamily))
            .set("lookups", array(plan.lookups(), PlanJson::writeProjection))
            .set("streams", array(plan.streams(), PlanJson::writeStream))
            .set("events", array(plan.events(), PlanJson::writeEvent))
            .set("event_sql", writeEventSql(plan.eventSql()))
            .set("snapshot_filters", array(plan.snapshotFilters(), PlanJson::writeSnapshotFilter));
    return JsonMapper.shared().writeValueAsString(stored);
  }

  /**
   * Restores a plan.
   *
   * @throws IllegalArgumentException if it is damaged or of an unknown version
   */
  public static SyncPlan read(String json) {
    try {
      return readPlan(JsonMapper.shared().readTree(json));
    } catch (JacksonException e) {
      throw damaged(e.getOriginalMessage());
    }
  }

  private static boolean hasRanks(SyncPlan plan) {
    return plan.families().stream()
        .flatMap(family -> family.members().stream())
        .anyMatch(member -> member.rank().level() > 0);
  }

  private static SyncPlan readPlan(JsonNode plan) {
    int version = plan.required("version").intValue();
    if (version < FIRST_VERSION || version > VERSION) {
      throw new IllegalArgumentException(
          "The stored plan has format version %d, but this Sluice reads up to version %d. Upgrade Sluice, or deploy the sync config again."
              .formatted(version, VERSION));
    }
    EventSql eventSql = readEventSql(plan.required("event_sql"));
    return new SyncPlan(
        list(plan, "families", PlanJson::readFamily),
        list(plan, "lookups", PlanJson::readProjection),
        list(plan, "streams", PlanJson::readStream),
        plan.has("events")
            ? list(plan, "events", PlanJson::readEvent)
            : PlanCompiler.compileEvents(eventSql),
        eventSql,
        plan.has("snapshot_filters")
            ? list(plan, "snapshot_filters", PlanJson::readSnapshotFilter)
            : List.of());
  }

  private static ObjectNode writeEvent(EventDefinition event) {
    return object()
        .put("name", event.name())
        .set("payloads", array(event.payloads(), PlanJson::writeProjection));
  }

  private static EventDefinition readEvent(JsonNode event) {
    return new EventDefinition(
        event.required("name").stringValue(), list(event, "payloads", PlanJson::readProjection));
  }

  private static ObjectNode writeEventSql(EventSql sql) {
    return object()
        .put("default_schema", sql.options().defaultSchema())
        .set("format", writeFormat(sql.options().format()))
        .put("fixed_json_extract", sql.options().fixedJsonExtract())
        .set("definitions", array(sql.definitions(), PlanJson::writeQueries));
  }

  private static EventSql readEventSql(JsonNode sql) {
    return new EventSql(
        new Options(
            sql.required("default_schema").stringValue(),
            readFormat(sql.required("format")),
            sql.required("fixed_json_extract").booleanValue()),
        list(sql, "definitions", PlanJson::readQueries));
  }

  private static ObjectNode writeQueries(EventSql.Definition event) {
    return object()
        .put("name", event.name())
        .set("payloads", array(event.payloads(), NODES::stringNode));
  }

  private static EventSql.Definition readQueries(JsonNode event) {
    return new EventSql.Definition(
        event.required("name").stringValue(), list(event, "payloads", JsonNode::stringValue));
  }

  private static ObjectNode writeSnapshotFilter(SnapshotFilter filter) {
    return object().put("pattern", filter.pattern()).put("sql", filter.sql());
  }

  private static SnapshotFilter readSnapshotFilter(JsonNode filter) {
    return new SnapshotFilter(
        filter.required("pattern").stringValue(), filter.required("sql").stringValue());
  }

  private static ObjectNode writeFormat(ValueFormat format) {
    return object()
        .put("iso_timestamps", format.isoTimestamps())
        .put("max_fraction_digits", format.maxFractionDigits())
        .put("custom_types", format.customTypes());
  }

  private static ValueFormat readFormat(JsonNode format) {
    return new ValueFormat(
        format.required("iso_timestamps").booleanValue(),
        format.required("max_fraction_digits").intValue(),
        format.required("custom_types").booleanValue());
  }

  private static ObjectNode writeFamily(Family family) {
    return object()
        .put("name", family.name())
        .set("members", array(family.members(), PlanJson::writeProjection));
  }

  private static Family readFamily(JsonNode family) {
    return new Family(
        family.required("name").stringValue(), list(family, "members", PlanJson::readProjection));
  }

  private static ObjectNode writeProjection(RowProjection projection) {
    return object()
        .put("schema", projection.table().schema())
        .put("table", projection.table().name())
        .set("format", writeFormat(projection.format()))
        .set("selection", writeSelection(projection.selection()))
        .set("keys", array(projection.keys(), ExprJson::write))
        .set("payload", writePayload(projection.payload()));
  }

  private static RowProjection readProjection(JsonNode projection) {
    return new RowProjection(
        new TablePattern(
            projection.required("schema").stringValue(),
            projection.required("table").stringValue()),
        readFormat(projection.required("format")),
        readSelection(projection.required("selection")),
        list(projection, "keys", ExprJson::read),
        readPayload(projection.required("payload")));
  }

  private static ObjectNode writeSelection(Selection selection) {
    return object()
        .set("filter", ExprJson.write(selection.filter()))
        .set("expansions", array(selection.expansions(), PlanJson::writeExpansion));
  }

  private static Selection readSelection(JsonNode selection) {
    return new Selection(
        ExprJson.read(selection.required("filter")),
        list(selection, "expansions", PlanJson::readExpansion));
  }

  private static ObjectNode writeExpansion(Expansion expansion) {
    return object()
        .set("document", ExprJson.write(expansion.document()))
        .set("filter", ExprJson.write(expansion.filter()));
  }

  private static Expansion readExpansion(JsonNode expansion) {
    return new Expansion(
        ExprJson.read(expansion.required("document")), ExprJson.read(expansion.required("filter")));
  }

  private static ObjectNode writePayload(Payload payload) {
    var stored = object();
    return switch (payload) {
      case ClientRow row ->
          withRank(row.table() == null ? stored : stored.put("table", row.table()), row.rank())
              .put("type", "client_row")
              .put("legacy", row.legacy())
              .set("fields", array(row.fields(), PlanJson::writeField));
      case LookupValues lookup ->
          stored
              .put("type", "lookup_values")
              .set("values", array(lookup.values(), ExprJson::write));
    };
  }

  private static ObjectNode withRank(ObjectNode row, Rank rank) {
    return rank.equals(Rank.LOWEST)
        ? row
        : row.set("rank", object().put("level", rank.level()).put("by_id", rank.byId()));
  }

  private static Rank readRank(JsonNode rank) {
    return new Rank(rank.required("level").intValue(), rank.required("by_id").booleanValue());
  }

  private static Payload readPayload(JsonNode payload) {
    return switch (payload.required("type").stringValue()) {
      case "client_row" ->
          new ClientRow(
              payload.has("table") ? payload.required("table").stringValue() : null,
              list(payload, "fields", PlanJson::readField),
              payload.required("legacy").booleanValue(),
              payload.has("rank") ? readRank(payload.required("rank")) : Rank.LOWEST);
      case "lookup_values" -> new LookupValues(list(payload, "values", ExprJson::read));
      default -> throw damaged("Unknown kind of payload");
    };
  }

  private static ObjectNode writeField(Field field) {
    return switch (field) {
      case AllColumns _ -> object().put("type", "all_columns");
      case NamedField named ->
          object()
              .put("type", "named")
              .put("name", named.name())
              .set("value", ExprJson.write(named.value()));
    };
  }

  private static Field readField(JsonNode field) {
    return switch (field.required("type").stringValue()) {
      case "all_columns" -> new AllColumns();
      case "named" ->
          new NamedField(
              field.required("name").stringValue(), ExprJson.read(field.required("value")));
      default -> throw damaged("Unknown kind of field");
    };
  }

  private static ObjectNode writeStream(SyncStream stream) {
    return object()
        .put("name", stream.name())
        .put("auto_subscribe", stream.autoSubscribe())
        .put("errors_fail_request", stream.errorsFailRequest())
        .set("queriers", array(stream.queriers(), PlanJson::writeQuerier));
  }

  private static SyncStream readStream(JsonNode stream) {
    return new SyncStream(
        stream.required("name").stringValue(),
        stream.required("auto_subscribe").booleanValue(),
        stream.required("errors_fail_request").booleanValue(),
        list(stream, "queriers", PlanJson::readQuerier));
  }

  private static ObjectNode writeQuerier(Querier querier) {
    return object()
        .put("family", querier.family())
        .put("priority", querier.priority())
        .set("selection", writeSelection(querier.selection()))
        .set("values", array(querier.values(), ExprJson::write))
        .set("steps", array(querier.steps(), PlanJson::writeStep));
  }

  private static Querier readQuerier(JsonNode querier) {
    return new Querier(
        querier.required("family").intValue(),
        querier.required("priority").intValue(),
        readSelection(querier.required("selection")),
        list(querier, "values", ExprJson::read),
        list(querier, "steps", PlanJson::readStep));
  }

  private static ObjectNode writeStep(Querier.Step step) {
    return object()
        .put("lookup", step.lookup())
        .set("key", array(step.key(), NODES::numberNode))
        .set("keep", array(step.keep(), NODES::numberNode));
  }

  private static Querier.Step readStep(JsonNode step) {
    return new Querier.Step(
        step.required("lookup").intValue(),
        list(step, "key", JsonNode::intValue),
        list(step, "keep", JsonNode::intValue));
  }

  static ObjectNode object() {
    return NODES.objectNode();
  }

  static <T> ArrayNode array(List<T> items, Function<T, JsonNode> writer) {
    return NODES.arrayNode().addAll(items.stream().map(writer).toList());
  }

  static <T> List<T> list(JsonNode holder, String name, Function<JsonNode, T> reader) {
    return holder.required(name).asArray().valueStream().map(reader).toList();
  }

  static IllegalArgumentException damaged(String fault) {
    return new IllegalArgumentException(
        "The stored plan is damaged: " + fault + ". Deploy the sync config again.");
  }
}
