package dev.sluice.oracle;

import dev.sluice.oracle.Installation.Rewind;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seed's run. Storms of faults take turns with calms, in which every client must catch up and
 * the leader stays in place for long enough to clean up.
 */
final class Trial implements AutoCloseable {
  private static final int FAULTS_IN_A_STORM = 28;
  private static final int FAULTS_IN_A_CALM = 24;
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration LONG_ENOUGH = Duration.ofMinutes(5);
  private static final Duration CATCH_UP_BOUND = Duration.ofMinutes(2);

  private final Dice dice;
  private final Tally tally;
  private final History history = new History();
  private final Installation installation;
  private final Workload workload;
  private final Deployer deployer;
  private final Clients clients;
  private final Saboteur saboteur;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<Future<?>> faults = new ArrayList<>();
  private final List<Future<?>> watchers = new ArrayList<>();
  private final Queue<String> diary = new ConcurrentLinkedQueue<>();

  Trial(long seed, StoreKind store, Tally tally) {
    this.tally = tally;
    dice = new Dice(seed);
    Scenario scenario = Scenario.random(dice);
    note(scenario.tables().toString());
    installation = new Installation(store);

    workload = new Workload(installation.source, scenario, history, tally, Load.on(store));
    deployer = new Deployer(installation.nodes, scenario, history);
    clients = new Clients(installation.urls(), scenario, history, tally);
    saboteur = new Saboteur(installation, deployer, clients);
  }

  void run(int storms) throws Exception {
    installation.nodes.forEach(node -> watchers.add(threads.submit(node::supervise)));
    workload.createTables(dice.fork());
    watch(
        LONG_ENOUGH,
        "both processes start",
        () -> installation.nodes.stream().allMatch(Node::isUp));
    workload.start(dice);
    deployer.deploy(dice.fork());
    clients.start(dice.fork());
    watchers.add(threads.submit(this::auditSlot));
    awaitCatchUp("at the start");
    for (int storm = 0; storm < storms; storm++) {
      List<Fault> drawn =
          storm == 0 ? new ArrayList<>(Fault.FIRST_STORM) : draw(FAULTS_IN_A_STORM, _ -> true);
      boolean swallows = storm > 0 && storm == storms - 1;
      if (swallows) {
        drawn.add(Fault.SWALLOW);
      }
      strike(drawn);
      awaitCatchUp(swallows ? "after swallowed connections" : "after a storm");
      if (storm % 2 == 1 && installation.canRestartStore()) {
        rewindStore(Rewind.RESTORE, dice.oneIn(2), this::calm);
      } else {
        calm();
        // MongoDB is spared this in a short run.
        if (storm > 0 || installation.canRestartStore()) {
          rewindStore(
              Rewind.FAIL_OVER, storm > 0 && dice.oneIn(2), () -> awaitCatchUp("with no faults"));
        }
      }
    }
    workload.endWithSilentSchemaChanges(dice.fork());
    awaitClients("after silent schema changes", Instant.now(), history.lastTick());
    clients.close();
  }

  private void calm() throws InterruptedException {
    strike(draw(FAULTS_IN_A_CALM, Fault::isGentle));
    saboteur.deliverLateWrites();
    awaitCatchUp("after gentle faults");
  }

  /**
   * Takes the store back to before these steps, whose deploys go with it. Clients have seen them.
   */
  private void rewindStore(Rewind how, boolean killsProcesses, Saboteur.Action lost)
      throws InterruptedException {
    Runnable forgetDeploys = deployer.remember();
    Runnable putBack = installation.copyStore(how);
    lost.run();
    note(how + (killsProcesses ? " while the processes are down" : ""));
    forgetDeploys.run();
    installation.rewindStore(putBack, killsProcesses);
    tally.count(Tally.FAULTS, how.name());
    awaitCatchUp("after the store went back");
    installation.noteStoreIsLevel();
  }

  private List<Fault> draw(int count, Predicate<Fault> allowed) {
    return dice.shuffled(Fault.weighted().stream().filter(allowed).toList()).subList(0, count);
  }

  /**
   * Most wait a while for changes to flow, to have work to disturb. Returns once all are mended.
   */
  private void strike(List<Fault> drawn) throws InterruptedException {
    workload.revokeSilently(true);
    for (Fault fault : drawn) {
      Dice own = dice.fork();
      faults.add(
          threads.submit(() -> {
            note(fault + " begins");
            if (saboteur.strike(fault, own)) {
              note(fault + " is over");
              tally.count(Tally.FAULTS, fault.name());
            }
            return null;
          }));
      dice.sleep(200, 700);
      Instant latest =
          Instant.now().plus(fault.isGentle() || dice.oneIn(4) ? Duration.ZERO : PATIENCE);
      int tick = history.lastTick();
      while (!clients.hasAnyDeviceReached(tick) && Instant.now().isBefore(latest)) {
        Thread.sleep(20);
      }
      throwIfFailed();
    }
    workload.revokeSilently(false);
    watch(
        LONG_ENOUGH,
        "the faults end",
        () ->
            faults.stream().allMatch(Future::isDone)
                && installation.nodes.stream().anyMatch(Node::isUp));
    faults.clear();
  }

  /** The newest config goes live, and every client gets a transaction that is yet to be made. */
  private void awaitCatchUp(String occasion) {
    Instant start = Instant.now();
    watch(CATCH_UP_BOUND, "the newest config is live " + occasion, deployer::isNewestLive);
    history.noteNewestConfigLive();
    awaitClients(occasion, start, history.lastTick() + 1);
  }

  private void awaitClients(String occasion, Instant start, int tick) {
    watch(
        Duration.between(Instant.now(), start.plus(CATCH_UP_BOUND)),
        "all clients reach tick %d %s".formatted(tick, occasion),
        () -> clients.haveReached(tick));
    tally.waited(occasion, Duration.between(start, Instant.now()));
    note("Caught up " + occasion);
  }

  private void watch(Duration bound, String goal, Callable<Boolean> isReached) {
    SluiceProcess.eventually()
        .alias(goal)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(100))
        .atMost(bound)
        .until(() -> {
          boolean reached = isReached.call();
          throwIfFailed();
          return reached;
        });
  }

  private void throwIfFailed() {
    workload.throwIfFailed();
    clients.throwIfFailed();
    for (Future<?> task : Stream.concat(faults.stream(), watchers.stream()).toList()) {
      if (task.state() == Future.State.FAILED) {
        throw new AssertionError(task.exceptionNow().toString(), task.exceptionNow());
      }
    }
  }

  private Void auditSlot() throws InterruptedException {
    while (true) {
      installation.assertSlotIsNotAheadOfStore();
      Thread.sleep(300);
    }
  }

  private void note(String event) {
    diary.add("%s tick %d: %s".formatted(Instant.now(), history.lastTick(), event));
  }

  /** Leaves what is needed to understand a failure. */
  void writeReport(Path folder) throws IOException {
    Files.createDirectories(folder);
    note("Clients: " + clients);
    Files.write(folder.resolve("faults.log"), diary);
    List<SyncConfig> configs = history.configs();
    Files.write(
        folder.resolve("configs.yaml"),
        IntStream.range(0, configs.size())
            .mapToObj(i -> "--- # config %d%n%s".formatted(i, configs.get(i).yaml()))
            .toList());
    for (int i = 0; i < installation.nodes.size(); i++) {
      Files.writeString(
          folder.resolve("sluice-" + i + ".log"), installation.nodes.get(i).process.log());
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try (installation;
        workload;
        clients;
        threads) {
      saboteur.deliverLateWrites();
    }
  }
}
