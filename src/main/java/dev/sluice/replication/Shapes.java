package dev.sluice.replication;

import dev.sluice.source.Source;
import dev.sluice.store.LogStore;
import dev.sluice.store.RequestQueue;
import dev.sluice.store.StoreListener;
import java.util.List;
import java.util.Objects;

/** The leader's part in shapes: carries out the requests for them. */
final class Shapes implements StoreListener, AutoCloseable {

  private static final int PAGE = 500;
  private static final String OFF =
      "The process that replicates has no shapes section in its configuration.";

  final ShapeRegistry registry;
  final ShapePlacer placer;

  private final Source source;
  private final RequestQueue requests;
  private final Inbox inbox;

  private final ShapeMaker maker;
  private final ShapeAudit audit;
  private final boolean isOn;
  private final Doorbell bell;

  Shapes(
      ShapeFill.Context context,
      RequestQueue requests,
      Inbox inbox,
      ReadStarter starter,
      boolean isOn) {
    this.registry = context.registry();
    this.placer = context.placer();
    this.source = context.source();
    this.requests = requests;
    this.inbox = inbox;

    this.isOn = isOn;
    maker = new ShapeMaker(context, inbox, starter);
    audit = new ShapeAudit(registry, inbox);
    bell = new Doorbell(inbox);
  }

  @Override
  public void requestQueued() {
    bell.ring();
  }

  /** Runs until interrupted. */
  void takeRequests() {
    bell.answer(() -> {
      List<String> taken = requests.take(PAGE);
      if (!taken.isEmpty()) {
        handle(taken.stream().map(text -> Documents.read(text, ShapeRequest.class)).toList());
      }
      if (taken.size() == PAGE) {
        bell.ring();
      }
    });
  }

  private void handle(List<ShapeRequest> taken) {
    List<ShapeDefinition> wanted =
        taken.stream().map(ShapeRequest::create).filter(Objects::nonNull).toList();
    inbox.post(
        0,
        () -> {
          for (ShapeRequest request : taken) {
            request.used().forEach(registry::markUsed);
            if (request.drop() != null) {
              registry.drop(request.drop());
            }
          }
          if (isOn) {
            maker.make(wanted.stream().filter(definition -> !registry.has(definition)).toList());
          } else {
            wanted.forEach(
                definition -> registry.refuse(definition, new ShapeException(null, OFF)));
          }
        });
  }

  /**
   * For the writer, before it streams: takes up the stored shapes whose tables are as they were.
   */
  void restore(LogStore log) {
    audit.start(log, registry.restore(log));
    new ShapeSurvey(source, registry.tables.all()).changes().forEach(registry::dropAffected);
  }

  boolean hasChanged(ShapeTable table) {
    return new ShapeSurvey(source, List.of(table))
        .changes()
        .containsValue(ShapeSchema.Difference.OTHER);
  }

  /** For the writer. */
  void dropAll(String reason) {
    registry.tables.all().forEach(table -> registry.dropAll(table, reason));
  }

  @Override
  public void close() {
    maker.close();
    audit.close();
  }
}
