package dev.sluice.admin;

import dev.sluice.plan.Check;
import dev.sluice.replication.ShapeDefinition;
import dev.sluice.replication.StoredShape;
import dev.sluice.store.LogStore;
import dev.sluice.sync.OpenStream;
import dev.sluice.sync.SyncService;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Lists what clients have open. */
@RestController
@RequestMapping("/api/admin/v1")
record ClientsController(SyncService sync, LogStore log) {
  private static final int MAX_LISTED = 200;

  record Connections(int total, List<Connection> connections) {}

  @ApiJson
  record Connection(
      String userId,
      @Nullable String clientId,
      Instant openedAt,
      int buckets,
      double behindSeconds) {
    static Connection of(OpenStream stream) {
      return new Connection(
          stream.user(),
          stream.client(),
          stream.openedAt(),
          stream.buckets(),
          stream.behind().toMillis() / 1000.0);
    }
  }

  record Shapes(int total, List<Shape> shapes) {}

  @ApiJson
  record Shape(
      String handle,
      String table,
      String where,
      List<String> columns,
      String state,
      @Nullable String refusal) {
    static Shape of(StoredShape shape) {
      ShapeDefinition definition = shape.definition();
      StoredShape.Refusal refusal = shape.refusal();
      return new Shape(
          shape.handle(),
          definition.table().describe(),
          Check.shortened(definition.where()),
          definition.columns(),
          refusal != null ? "refused" : shape.isReady() ? "ready" : "reading",
          refusal == null ? null : refusal.message());
    }
  }

  @GetMapping("/connections")
  Data<Connections> connections(@RequestParam(name = "user_id", defaultValue = "") String user) {
    List<Connection> matching =
        sync.streams().filter(stream -> stream.user().contains(user)).map(Connection::of).toList();
    Comparator<Connection> order =
        Comparator.comparingDouble(Connection::behindSeconds).thenComparing(Connection::openedAt);
    return new Data<>(
        new Connections(
            matching.size(),
            matching.stream().sorted(order.reversed()).limit(MAX_LISTED).toList()));
  }

  @GetMapping("/shapes")
  Data<Shapes> shapes(@RequestParam(defaultValue = "") String search) {
    List<Shape> matching =
        StoredShape.all(log).stream()
            .sorted(Comparator.comparingInt(StoredShape::id).reversed())
            .filter(shape ->
                Stream.of(
                        shape.handle(),
                        shape.definition().table().describe(),
                        shape.definition().where())
                    .anyMatch(text -> text.contains(search)))
            .map(Shape::of)
            .toList();
    return new Data<>(new Shapes(matching.size(), matching.stream().limit(MAX_LISTED).toList()));
  }
}
