package dev.sluice.oracle;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.SluiceProcess;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Follows one shape by long polling, as Electric's client does, and judges what it is given. */
final class ShapeFollower implements Follower {

  private final Shape shape;
  private final List<String> urls;
  private final History history;
  private final Tally tally;
  private final Dice dice;
  private final Map<String, ObjectNode> rows = new HashMap<>();
  private final Set<String> expiredHandles = new HashSet<>();
  private final Map<String, String> position = new TreeMap<>(Map.of("offset", "-1"));
  private boolean hasCompletedTransaction;
  private Thread thread;
  private volatile Throwable failure;
  private volatile String lastAnswer = "none";

  /** The rows as of the last up-to-date, and the oldest state that they can be. */
  private volatile Set<Row> published;

  private volatile int tick;

  ShapeFollower(Shape shape, List<String> urls, History history, Tally tally, Dice dice) {
    this.shape = shape;
    this.urls = dice.shuffled(urls);
    this.history = history;
    this.tally = tally;
    this.dice = dice;
  }

  @Override
  public void connect() {
    thread = Thread.ofVirtual().start(this::run);
  }

  @Override
  public boolean hasReached(int wanted) {
    return wanted <= history.lastTick()
        && history.since(wanted).stream().anyMatch(state -> rowsIn(state).equals(published));
  }

  private Set<Row> rowsIn(History.State state) {
    return state.answer(shape.rows(), shape.columns());
  }

  private void run() {
    try {
      while (true) {
        boolean isAnswered;
        try {
          isAnswered = poll();
        } catch (ExecutionException e) {
          lastAnswer = e.toString();
          isAnswered = false;
        }
        // No load balancer promises the same process twice.
        if (!isAnswered || dice.oneIn(10)) {
          Collections.rotate(urls, 1);
        }
        Thread.sleep(isAnswered ? 0 : 200);
      }
    } catch (InterruptedException _) {
      // Closed.
    } catch (RuntimeException | AssertionError e) {
      failure = e;
    }
  }

  private boolean poll() throws ExecutionException, InterruptedException {
    HttpRequest.Builder request =
        shape
            .at(urls.getFirst())
            .request(
                position.entrySet().stream()
                    .flatMap(each -> Stream.of(each.getKey(), each.getValue()))
                    .toArray(String[]::new));
    ShapeClient.Response response =
        ShapeClient.sendAsync(request.timeout(Duration.ofSeconds(45))).get();
    int status = response.status();
    lastAnswer = status + " to " + position + (status == 200 ? "" : " " + response.body());
    if (status == 200) {
      advance(response.headers(), response.json());
    } else if (status == 409) {
      restart();
    } else if (status != 503) {
      throw new AssertionError(this + " was given an answer that stops a real client.");
    }
    return status != 503;
  }

  private void restart() {
    tally.count("Shape restarts", "409");
    String handle = position.get("handle");
    expiredHandles.add(handle);
    rows.clear();
    hasCompletedTransaction = false;
    position.clear();
    position.put("expired_handle", handle);
    position.put("offset", "-1");
  }

  private void advance(HttpHeaders headers, JsonNode messages) {
    String handle = headers.firstValue("electric-handle").orElseThrow();
    assertThat(expiredHandles).as("the expired handles of %s", this).doesNotContain(handle);
    position.put("handle", handle);
    position.put("offset", headers.firstValue("electric-offset").orElseThrow());
    headers.firstValue("electric-cursor").ifPresent(cursor -> position.put("cursor", cursor));
    for (JsonNode message : messages) {
      if (message.has("key")) {
        judgeOrder(message.required("headers"));
        apply(message);
      } else if (message.at("/headers/control").asString("").equals("up-to-date")) {
        judgeUpToDate(Long.parseLong(message.at("/headers/global_last_seen_lsn").stringValue()));
        position.put("live", "true");
      }
    }
  }

  /** pglite-sync takes a message without a position for a replay, once it has seen a last one. */
  private void judgeOrder(JsonNode headers) {
    if (hasCompletedTransaction && !headers.has("lsn")) {
      throw new AssertionError(
          this + " was sent a snapshot row after a transaction's last message.");
    }
    hasCompletedTransaction |= headers.path("last").asBoolean(false);
  }

  private void apply(JsonNode message) {
    String key = message.required("key").stringValue();
    var value = (ObjectNode) message.required("value");
    String operation = message.at("/headers/operation").stringValue();
    if (operation.equals("insert")) {
      assertThat(rows.put(key, value)).as("the row %s that %s is to insert", key, this).isNull();
    }
    ObjectNode row = operation.equals("delete") ? rows.remove(key) : rows.get(key);
    assertThat(row).as("the row %s that %s is to %s", key, this, operation).isNotNull();
    judgeVersion(row.setAll(value));
    if (message.has("old_value")) {
      judgeVersion(row.deepCopy().setAll((ObjectNode) message.get("old_value")));
    }
    tally.count(Tally.CHECKED, "shape messages");
  }

  private void judgeVersion(ObjectNode json) {
    Row sent = Row.ofClient(json).withoutExtras();
    String where = shape.rows().where();
    if (history.versions(shape.table().name(), sent.get("id")).stream()
        .noneMatch(version ->
            version.passed().contains(where)
                && version.row().select(shape.columns()).equals(sent))) {
      throw new AssertionError(this + " was sent a row that was never in it: " + sent);
    }
  }

  /** Nothing committed at or below the position may still be to come. */
  private void judgeUpToDate(long lsn) {
    Set<Row> held = rows.values().stream().map(Row::ofClient).collect(toSet());
    List<History.State> states = history.since(tick);
    while (states.size() > 2 && states.get(2).lsn() <= lsn) {
      states = states.subList(1, states.size());
    }
    Optional<History.State> match =
        states.stream().filter(state -> rowsIn(state).equals(held)).findFirst();
    if (match.isPresent()) {
      tick = match.get().tick();
      tally.count(Tally.CHECKED, "up-to-dates");
    } else if (!states.getLast().isSettling()) {
      throw new AssertionError(
          "%s holds no committed state from tick %d on. Beside that one, it %s"
              .formatted(
                  this, states.getFirst().tick(), Row.difference(held, rowsIn(states.getFirst()))));
    }
    published = held;
  }

  @Override
  public void throwIfFailed() {
    if (failure != null) {
      throw new IllegalStateException("The client failed: " + failure, failure);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    SluiceProcess.eventually().pollInSameThread().until(() -> !thread.isAlive());
    throwIfFailed();
  }

  @Override
  public String toString() {
    return "%s at tick %d (last answer: %s)".formatted(shape, tick, lastAnswer);
  }
}
