package dev.sluice.plan;

import dev.sluice.plan.RowProjection.AllColumns;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.Field;
import dev.sluice.plan.RowProjection.LookupValues;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.plan.RowProjection.Payload;
import dev.sluice.plan.Selection.Expansion;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Json;
import dev.sluice.sql.Value;
import java.util.List;

/**
 * The stored form of a plan. It outlives the code that wrote it, so every name is spelled out here.
 * A reader ignores fields that it does not know: a change that it must not ignore needs a new
 * version. Data binding is not used because its start-up would dominate the first deploy.
 */
public final class PlanJson {
  private static final int VERSION = 1;

  private PlanJson() {}

  public static String write(SyncPlan plan) {
    return new StoredObject()
        .put("version", VERSION)
        .putObjects("families", plan.families(), PlanJson::writeFamily)
        .putObjects("lookups", plan.lookups(), PlanJson::writeProjection)
        .putObjects("streams", plan.streams(), PlanJson::writeStream)
        .putObjects("events", plan.events(), PlanJson::writeEvent)
        .put("event_sql", writeEventSql(plan.eventSql()))
        .putObjects("snapshot_filters", plan.snapshotFilters(), PlanJson::writeSnapshotFilter)
        .json()
        .toText()
        .toString();
  }

  /**
   * Restores a plan.
   *
   * @throws IllegalArgumentException if it is damaged or of an unknown version
   */
  public static SyncPlan read(String json) {
    StoredObject plan;
    try {
      plan = StoredObject.of(Json.parse(Value.Text.of(json)));
    } catch (EvaluationException e) {
      throw StoredObject.damaged("JSON");
    }
    int version = plan.integer("version");
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "The stored plan has format version %d, but this Sluice reads version %d. Upgrade Sluice, or deploy the sync config again."
              .formatted(version, VERSION));
    }
    EventSql eventSql = readEventSql(plan.object("event_sql"));
    return new SyncPlan(
        plan.objects("families", PlanJson::readFamily),
        plan.objects("lookups", PlanJson::readProjection),
        plan.objects("streams", PlanJson::readStream),
        plan.has("events")
            ? plan.objects("events", PlanJson::readEvent)
            : EventCompiler.compile(eventSql),
        eventSql,
        plan.has("snapshot_filters")
            ? plan.objects("snapshot_filters", PlanJson::readSnapshotFilter)
            : List.of());
  }

  private static StoredObject writeEvent(EventDefinition event) {
    return new StoredObject()
        .put("name", event.name())
        .putObjects("payloads", event.payloads(), PlanJson::writeProjection);
  }

  private static EventDefinition readEvent(StoredObject event) {
    return new EventDefinition(
        event.text("name"), event.objects("payloads", PlanJson::readProjection));
  }

  private static StoredObject writeEventSql(EventSql sql) {
    return new StoredObject()
        .put("default_schema", sql.options().defaultSchema())
        .put("format", writeFormat(sql.options().format()))
        .put("fixed_json_extract", sql.options().fixedJsonExtract())
        .putObjects(
            "definitions",
            sql.definitions(),
            event ->
                new StoredObject()
                    .put("name", event.name())
                    .putObjects(
                        "payloads",
                        event.payloads(),
                        query -> new StoredObject().put("sql", query)));
  }

  private static EventSql readEventSql(StoredObject sql) {
    return new EventSql(
        new Options(
            sql.text("default_schema"),
            readFormat(sql.object("format")),
            sql.flag("fixed_json_extract")),
        sql.objects(
            "definitions",
            event ->
                new EventSql.Definition(
                    event.text("name"), event.objects("payloads", query -> query.text("sql")))));
  }

  private static StoredObject writeSnapshotFilter(SnapshotFilter filter) {
    return new StoredObject().put("pattern", filter.pattern()).put("sql", filter.sql());
  }

  private static SnapshotFilter readSnapshotFilter(StoredObject filter) {
    return new SnapshotFilter(filter.text("pattern"), filter.text("sql"));
  }

  private static StoredObject writeFormat(ValueFormat format) {
    return new StoredObject()
        .put("iso_timestamps", format.isoTimestamps())
        .put("max_fraction_digits", format.maxFractionDigits())
        .put("custom_types", format.customTypes());
  }

  private static ValueFormat readFormat(StoredObject format) {
    return new ValueFormat(
        format.flag("iso_timestamps"),
        format.integer("max_fraction_digits"),
        format.flag("custom_types"));
  }

  private static StoredObject writeFamily(Family family) {
    return new StoredObject()
        .put("name", family.name())
        .putObjects("members", family.members(), PlanJson::writeProjection);
  }

  private static Family readFamily(StoredObject family) {
    return new Family(family.text("name"), family.objects("members", PlanJson::readProjection));
  }

  private static StoredObject writeProjection(RowProjection projection) {
    return new StoredObject()
        .put("schema", projection.table().schema())
        .put("table", projection.table().name())
        .put("format", writeFormat(projection.format()))
        .put("selection", writeSelection(projection.selection()))
        .putObjects("keys", projection.keys(), ExprJson::write)
        .put("payload", writePayload(projection.payload()));
  }

  private static RowProjection readProjection(StoredObject projection) {
    return new RowProjection(
        new TablePattern(projection.text("schema"), projection.text("table")),
        readFormat(projection.object("format")),
        readSelection(projection.object("selection")),
        projection.objects("keys", ExprJson::read),
        readPayload(projection.object("payload")));
  }

  private static StoredObject writeSelection(Selection selection) {
    return new StoredObject()
        .put("filter", ExprJson.write(selection.filter()))
        .putObjects("expansions", selection.expansions(), PlanJson::writeExpansion);
  }

  private static Selection readSelection(StoredObject selection) {
    return new Selection(
        ExprJson.read(selection.object("filter")),
        selection.objects("expansions", PlanJson::readExpansion));
  }

  private static StoredObject writeExpansion(Expansion expansion) {
    return new StoredObject()
        .put("document", ExprJson.write(expansion.document()))
        .put("filter", ExprJson.write(expansion.filter()));
  }

  private static Expansion readExpansion(StoredObject expansion) {
    return new Expansion(
        ExprJson.read(expansion.object("document")), ExprJson.read(expansion.object("filter")));
  }

  private static StoredObject writePayload(Payload payload) {
    var stored = new StoredObject();
    return switch (payload) {
      case ClientRow row ->
          (row.table() == null ? stored : stored.put("table", row.table()))
              .put("type", "client_row")
              .put("legacy", row.legacy())
              .putObjects("fields", row.fields(), PlanJson::writeField);
      case LookupValues lookup ->
          stored
              .put("type", "lookup_values")
              .putObjects("values", lookup.values(), ExprJson::write);
    };
  }

  private static Payload readPayload(StoredObject payload) {
    return switch (payload.text("type")) {
      case "client_row" ->
          new ClientRow(
              payload.has("table") ? payload.text("table") : null,
              payload.objects("fields", PlanJson::readField),
              payload.flag("legacy"));
      case "lookup_values" -> new LookupValues(payload.objects("values", ExprJson::read));
      default -> throw StoredObject.damaged("a kind of payload");
    };
  }

  private static StoredObject writeField(Field field) {
    return switch (field) {
      case AllColumns _ -> new StoredObject().put("type", "all_columns");
      case NamedField named ->
          new StoredObject()
              .put("type", "named")
              .put("name", named.name())
              .put("value", ExprJson.write(named.value()));
    };
  }

  private static Field readField(StoredObject field) {
    return switch (field.text("type")) {
      case "all_columns" -> new AllColumns();
      case "named" -> new NamedField(field.text("name"), ExprJson.read(field.object("value")));
      default -> throw StoredObject.damaged("a kind of field");
    };
  }

  private static StoredObject writeStream(SyncStream stream) {
    return new StoredObject()
        .put("name", stream.name())
        .put("auto_subscribe", stream.autoSubscribe())
        .put("errors_fail_request", stream.errorsFailRequest())
        .putObjects("queriers", stream.queriers(), PlanJson::writeQuerier);
  }

  private static SyncStream readStream(StoredObject stream) {
    return new SyncStream(
        stream.text("name"),
        stream.flag("auto_subscribe"),
        stream.flag("errors_fail_request"),
        stream.objects("queriers", PlanJson::readQuerier));
  }

  private static StoredObject writeQuerier(Querier querier) {
    return new StoredObject()
        .put("family", querier.family())
        .put("priority", querier.priority())
        .put("selection", writeSelection(querier.selection()))
        .putObjects("values", querier.values(), ExprJson::write)
        .putObjects("steps", querier.steps(), PlanJson::writeStep);
  }

  private static Querier readQuerier(StoredObject querier) {
    return new Querier(
        querier.integer("family"),
        querier.integer("priority"),
        readSelection(querier.object("selection")),
        querier.objects("values", ExprJson::read),
        querier.objects("steps", PlanJson::readStep));
  }

  private static StoredObject writeStep(Querier.Step step) {
    return new StoredObject()
        .put("lookup", step.lookup())
        .putIntegers("key", step.key())
        .putIntegers("keep", step.keep());
  }

  private static Querier.Step readStep(StoredObject step) {
    return new Querier.Step(step.integer("lookup"), step.integers("key"), step.integers("keep"));
  }
}
