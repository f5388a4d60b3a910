package dev.sluice.oracle;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.ModelDevice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One user's device on the sync protocol. */
final class SyncFollower implements Follower {
  private final User user;
  private final List<String> tables;
  private final History history;
  private final Tally tally;
  private final ModelClient client;

  /** By table. These must all be current at the announced checkpoint, should that be completed. */
  private final Map<String, List<Row>> sentSinceAnnounced = new HashMap<>();

  private volatile CountDownLatch pause = new CountDownLatch(0);

  /** The oldest state and config that the next checkpoint may have. */
  private volatile int tick;

  private volatile int config;
  private volatile int reachedTick = -1;
  private volatile String unsettled = "";

  SyncFollower(
      User user, List<String> urls, Scenario scenario, History history, Tally tally, Dice dice) {
    this.user = user;
    this.history = history;
    this.tally = tally;
    tables = scenario.tableNames();
    List<String> order = dice.shuffled(urls);
    client =
        new ModelClient(order.getFirst(), user.token())
            .or(order.getLast())
            .bson(dice.oneIn(2))
            .onLine(this::judgeLine)
            .onCheckpoint(this::judgeCheckpoint);
  }

  @Override
  public void connect() {
    client.stayConnected();
  }

  @Override
  public boolean hasReached(int wanted) {
    return reachedTick >= wanted;
  }

  @Override
  public void throwIfFailed() {
    client.checkpoints();
  }

  /** Reads nothing until the result is run. */
  Runnable stopReading() {
    var latch = new CountDownLatch(1);
    pause = latch;
    return latch::countDown;
  }

  private void judgeCheckpoint(ModelDevice device) {
    List<JsonNode> clock = device.rows(SyncConfig.CLOCK);
    assertThat(clock).as("the clock of %s", this).hasSize(1);
    int now = clock.getFirst().required("tick").asInt();
    assertThat(now).as("the next tick of %s", this).isBetween(tick, history.lastTick());
    tick = now;
    Map<String, Set<Row>> held = new HashMap<>();
    for (String table : tables) {
      held.put(table, device.rows(table).stream().map(Row::ofClient).collect(toSet()));
    }
    History.State state = history.at(now);
    List<SyncConfig> configs = history.configs();
    var differences = new StringBuilder();
    for (int i = Math.max(config, history.oldestConfigAllowedAt(now)); i < configs.size(); i++) {
      String difference = difference(held, state, configs.get(i));
      if (difference.isEmpty()) {
        config = i;
        reachedTick = now;
        tally.count(Tally.CHECKED, "checkpoints");
        return;
      }
      differences.append("%nUnder config %d:%s".formatted(i, difference));
    }
    if (!state.isSettling() || reachedTick == now) {
      throw new AssertionError(this + " holds no committed state." + differences);
    }
    unsettled = differences.toString();
  }

  private String difference(Map<String, Set<Row>> held, History.State state, SyncConfig under) {
    var text = new StringBuilder();
    held.forEach((table, rows) -> {
      Set<Row> current = new HashSet<>();
      Map<String, Row> winners = new HashMap<>();
      for (Query query : under.queriesOn(table)) {
        for (Row row : state.answer(query.rowsFor(user), under.columns().get(query))) {
          current.add(row);
          winners.put(row.get("id"), row);
        }
      }
      Set<Row> expected = Set.copyOf(winners.values());
      if (!rows.equals(expected)) {
        text.append("%n%s %s".formatted(table, Row.difference(rows, expected)));
      }
      sentSinceAnnounced.getOrDefault(table, List.of()).stream()
          .filter(row -> !current.contains(row))
          .findFirst()
          .ifPresent(row -> text.append("%n%s was sent the dead version %s".formatted(table, row)));
    });
    return text.toString();
  }

  private void judgeLine(JsonNode line) {
    try {
      pause.await();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    if (line.has("checkpoint") || line.has("checkpoint_diff")) {
      sentSinceAnnounced.clear();
    }
    for (JsonNode operation : line.at("/data/data")) {
      String table = operation.path("object_type").asString("");
      if (!table.isEmpty() && !table.equals(SyncConfig.CLOCK)) {
        JsonNode data = operation.path("data");
        Row sent = null;
        if (data.isString()) {
          Row whole = Row.ofClient(JsonMapper.shared().readTree(data.stringValue()));
          sentSinceAnnounced.computeIfAbsent(table, _ -> new ArrayList<>()).add(whole);
          sent = whole.withoutExtras();
        }
        if (!mayBeSent(table, operation.required("object_id").stringValue(), sent)) {
          throw new AssertionError(
              "%s was sent what is not the user's: %s %s"
                  .formatted(this, line.at("/data/bucket"), sent == null ? operation : sent));
        }
        tally.count(Tally.CHECKED, "sync operations");
      }
    }
  }

  /**
   * A download that is cut short never tells which state it led to. But it too may bring only
   * versions that were written, and that a query selects with access that the user has had since
   * the last checkpoint.
   *
   * @param sent null for a removal, which tells of the id alone
   */
  private boolean mayBeSent(String table, String id, Row sent) {
    List<SyncConfig> configs = history.configs();
    List<History.Version> versions = history.versions(table, id);
    List<History.State> states = history.since(tick).reversed();
    for (SyncConfig under : configs.subList(config, configs.size()).reversed()) {
      for (History.Version version : versions) {
        for (Query query : under.queriesOn(table)) {
          if ((sent == null || sent.equals(version.row().select(under.columns().get(query))))
              && selects(query, version, states)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private boolean selects(Query query, History.Version version, List<History.State> states) {
    return version.passed().contains(query.filter())
        && query.audiences().stream()
            .anyMatch(audience -> {
              Question values = audience.valuesFor(user);
              String value = version.row().get(audience.column());
              return states.stream()
                  .flatMap(state -> state.answers().get(values).stream())
                  .anyMatch(probe -> probe.get(audience.column()).equals(value));
            });
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public String toString() {
    return "%s's device at tick %d%s".formatted(user.name(), tick, unsettled);
  }
}
