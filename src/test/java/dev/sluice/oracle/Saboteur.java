package dev.sluice.oracle;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Strikes, and mends after a while. Each fault runs on a thread of its own, so faults overlap. */
final class Saboteur {
  interface Action {
    void run() throws InterruptedException;
  }

  private final Installation installation;
  private final Deployer deployer;
  private final Clients clients;
  private final Lock sourceServer = new ReentrantLock(true);
  private final Lock storeServer = new ReentrantLock(true);
  private final Queue<Runnable> lateWrites = new ConcurrentLinkedQueue<>();

  Saboteur(Installation installation, Deployer deployer, Clients clients) {
    this.installation = installation;
    this.deployer = deployer;
    this.clients = clients;
  }

  /**
   * Returns once the fault is mended, though a process may still be starting again.
   *
   * @return false if there was nothing to strike
   */
  boolean strike(Fault fault, Dice dice) throws InterruptedException {
    if (fault == Fault.RESTART_STORE && !installation.canRestartStore()) {
      return false;
    }
    Node node = victim(dice, fault.isGentle() || dice.oneIn(4));
    switch (fault) {
      case KILL, TERMINATE, PAUSE, FREEZE -> {
        return signal(node, fault, dice);
      }
      case RESTART_SOURCE -> holding(sourceServer, installation::restartSource);
      case RESTART_STORE -> holding(storeServer, installation::restartStore);
      case DROP_SLOT -> holding(sourceServer, installation::dropSlot);
      case COMPACT -> holding(storeServer, () -> installation.compact(dice));
      case CUT_SOURCE -> cut(node.source);
      case CUT_STORE -> cut(node.store);
      case CUT_CLIENTS -> cut(node.clients);
      case STALL_SOURCE -> stall(node.source, dice);
      case STALL_STORE -> stall(node.store, dice);
      case STALL_CLIENTS -> stall(node.clients, dice);
      case REFUSE_SOURCE -> refuse(node.source, dice);
      case REFUSE_STORE -> refuse(node.store, dice);
      case LATE_WRITE, LOST_ANSWER -> {
        return strandCommit(fault == Fault.LATE_WRITE ? lateWrites::add : Runnable::run);
      }
      case OVERTAKEN_WRITE -> {
        return strandCommit(installation::assertFencedOff);
      }
      case DELETE_SHAPE -> {
        return clients.deleteShape(dice);
      }
      case SWALLOW -> dice.oneOf(node.source, node.store).proxy().swallow();
      case REDEPLOY -> deployer.deploy(dice);
      case REPROCESS -> deployer.reprocess(dice);
      case RECONNECT -> clients.reconnectOne(dice);
      case NEW_CLIENT -> clients.replaceOne(dice);
      case SLOW_CLIENT -> clients.slowOneDown(dice);
    }
    return true;
  }

  void deliverLateWrites() {
    while (!lateWrites.isEmpty()) {
      lateWrites.remove().run();
    }
  }

  /** The leader, if one can be found soon, unless any process will do. */
  private Node victim(Dice dice, boolean anyWillDo) throws InterruptedException {
    List<Node> nodes = dice.shuffled(installation.nodes);
    for (int attempt = 0; attempt < 6 && !anyWillDo; attempt++) {
      Node node = nodes.get(attempt % nodes.size());
      if (node.leads()) {
        return node;
      }
      Thread.sleep(100L * attempt);
    }
    return nodes.getFirst();
  }

  private boolean signal(Node node, Fault fault, Dice dice) throws InterruptedException {
    var isStruck = new AtomicBoolean();
    holding(
        node.lock,
        () -> {
          boolean ends = fault == Fault.KILL || fault == Fault.TERMINATE;
          // While no process is up, the other faults hit nothing. So that is rare.
          boolean spares =
              ends && !dice.oneIn(5) && !installation.nodes.stream().allMatch(Node::isUp);
          isStruck.set(node.isUp() && !spares);
          if (isStruck.get()) {
            switch (fault) {
              case KILL -> node.end("KILL");
              case TERMINATE -> node.end("TERM");
              case PAUSE -> freeze(node, dice, 50, 1_500);
              default -> freeze(node, dice, 3_500, 5_000);
            }
          }
        });
    return isStruck.get();
  }

  private static void freeze(Node node, Dice dice, int fromMillis, int toMillis)
      throws InterruptedException {
    node.process.signal("STOP");
    dice.sleep(fromMillis, toMillis);
    node.process.signal("CONT");
  }

  private static void cut(Node.Link link) throws InterruptedException {
    holding(link.lock(), link.proxy()::cut);
  }

  /** Half of the stalls end in a cut, which loses the requests and answers that were held. */
  private static void stall(Node.Link link, Dice dice) throws InterruptedException {
    holding(
        link.lock(),
        () -> {
          link.proxy().stall();
          dice.sleep(300, dice.oneOf(1_000, 1_000, 5_000));
          if (dice.oneIn(2)) {
            link.proxy().cut();
          }
          link.proxy().resume();
        });
  }

  private static void refuse(Node.Link link, Dice dice) throws InterruptedException {
    holding(
        link.lock(),
        () -> {
          link.proxy().refuse();
          link.proxy().cut();
          dice.sleep(200, 2_000);
          link.proxy().resume();
        });
  }

  /** A commit is known by the clock's row in it. Whichever process leads may send it. */
  private boolean strandCommit(Consumer<Runnable> delivery) {
    for (int attempt = 0; attempt < 12; attempt++) {
      Node node = installation.nodes.get(attempt % installation.nodes.size());
      Optional<Runnable> stranded = node.store.proxy().strand("\"tick\":", Duration.ofMillis(400));
      if (stranded.isPresent()) {
        delivery.accept(stranded.get());
        return true;
      }
    }
    return false;
  }

  private static void holding(Lock lock, Action action) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
