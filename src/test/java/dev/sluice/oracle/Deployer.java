package dev.sluice.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceProcess;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;

/** Deploys one config after another, through whichever process can take it. */
final class Deployer {
  private final List<Node> nodes;
  private final Scenario scenario;
  private final History history;
  private volatile String newestLabel;

  Deployer(List<Node> nodes, Scenario scenario, History history) {
    this.nodes = nodes;
    this.scenario = scenario;
    this.history = history;
  }

  /** Deploys an edit of the last config, an earlier one again, or a new one. */
  synchronized void deploy(Dice dice) {
    List<SyncConfig> earlier = history.configs();
    SyncConfig config;
    if (earlier.isEmpty() || dice.oneIn(10)) {
      config = SyncConfig.random(scenario, dice);
    } else {
      config = dice.oneIn(6) ? dice.pick(earlier) : earlier.getLast().edited(scenario, dice);
    }
    history.add(config);
    newestLabel = post("deploy", Map.of("content", config.yaml()), dice);
  }

  /** Has every table read again under the newest config, once that is live. */
  synchronized void reprocess(Dice dice) {
    newestLabel = post("reprocess", Map.of(), dice);
  }

  /** For a store that is copied now. The result is to be run before that copy is put back. */
  synchronized Runnable remember() {
    SyncConfig config = history.configs().getLast();
    String label = newestLabel;
    return () -> {
      history.add(config);
      newestLabel = label;
    };
  }

  boolean isNewestLive() {
    return nodes.stream().filter(Node::isUp).anyMatch(node -> liveLabel(node).equals(newestLabel));
  }

  /** A process whose connections were swallowed can take a minute to answer. The other will do. */
  private static String liveLabel(Node node) {
    return CompletableFuture.supplyAsync(
            () -> node.process.active("slot_name"), Thread::startVirtualThread)
        .completeOnTimeout("", 3, TimeUnit.SECONDS)
        .join();
  }

  private String post(String route, Object body, Dice dice) {
    List<Node> order = dice.shuffled(nodes);
    return SluiceProcess.eventually()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(5))
        .until(
            () -> {
              Collections.rotate(order, 1);
              return tryPost(order.getFirst(), route, body);
            },
            label -> !label.isEmpty());
  }

  /** No fault may hold the request back, or it could be stored after a later deploy. */
  private static String tryPost(Node node, String route, Object body) {
    List<Lock> taken = Stream.of(node.lock, node.store.lock()).takeWhile(Lock::tryLock).toList();
    try {
      if (taken.size() < 2 || !node.isUp()) {
        return "";
      }
      SluiceProcess.Response response = node.process.post("/api/sync-rules/v1/" + route, body);
      if (response.status() == 422 && response.body().contains(SchemaChanges.RENAMED)) {
        // A condition on a missing column is refused. It will be back soon.
        return "";
      }
      assertThat(response.status()).as("%s%n%s", response.body(), body).isIn(200, 409, 503);
      return response.json().at("/data/slot_name").asString("");
    } catch (CompletionException _) {
      return "";
    } finally {
      taken.forEach(Lock::unlock);
    }
  }
}
