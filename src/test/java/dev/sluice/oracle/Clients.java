package dev.sluice.oracle;

import dev.sluice.testing.ShapeClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** The devices and shape clients of a run. They reach Sluice through proxies. */
final class Clients implements AutoCloseable {
  private static final int DEVICES = 4;
  private static final int SHAPES = 4;

  private final List<String> urls;
  private final Scenario scenario;
  private final History history;
  private final Tally tally;
  private final List<Follower> followers = new CopyOnWriteArrayList<>();

  Clients(List<String> urls, Scenario scenario, History history, Tally tally) {
    this.urls = urls;
    this.scenario = scenario;
    this.history = history;
    this.tally = tally;
  }

  void start(Dice dice) {
    for (int place = 0; place < DEVICES + SHAPES; place++) {
      followers.add(connected(place, dice.fork()));
    }
  }

  boolean haveReached(int tick) {
    return followers.stream().allMatch(follower -> follower.hasReached(tick));
  }

  boolean hasAnyDeviceReached(int tick) {
    return followers.stream().limit(DEVICES).anyMatch(follower -> follower.hasReached(tick));
  }

  void throwIfFailed() {
    followers.forEach(Follower::throwIfFailed);
  }

  synchronized void reconnectOne(Dice dice) throws InterruptedException {
    Follower follower = dice.pick(followers);
    follower.close();
    dice.sleep(0, dice.oneOf(10, 10, 2_000));
    follower.connect();
  }

  /** The new client holds nothing yet, and may follow another shape. */
  synchronized void replaceOne(Dice dice) {
    int place = dice.below(followers.size());
    followers.get(place).close();
    followers.set(place, connected(place, dice));
  }

  synchronized void slowOneDown(Dice dice) throws InterruptedException {
    Runnable readOn = ((SyncFollower) followers.get(dice.below(DEVICES))).stopReading();
    dice.sleep(200, 2_000);
    readOn.run();
  }

  private Follower connected(int place, Dice dice) {
    Follower follower =
        place < DEVICES
            ? new SyncFollower(
                User.ALL.get(place % User.ALL.size()), urls, scenario, history, tally, dice)
            : new ShapeFollower(dice.pick(scenario.shapes()), urls, history, tally, dice);
    follower.connect();
    return follower;
  }

  /** Whoever follows it must start again. Returns whether there was such a shape. */
  boolean deleteShape(Dice dice) {
    var request =
        dice.pick(scenario.shapes())
            .at(dice.pick(urls))
            .request()
            .DELETE()
            .timeout(Duration.ofSeconds(2));
    return ShapeClient.sendAsync(request)
        .handle((answer, _) -> answer != null && answer.status() == 202)
        .join();
  }

  @Override
  public void close() {
    followers.forEach(Follower::close);
  }

  @Override
  public String toString() {
    return followers.stream().map(follower -> "\n" + follower).collect(Collectors.joining());
  }
}
