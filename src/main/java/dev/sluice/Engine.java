package dev.sluice;

import dev.sluice.config.ConfigException;
import dev.sluice.config.PostgresServer;
import dev.sluice.config.ServiceConfig;
import dev.sluice.config.ServiceConfig.FixedSyncConfig;
import dev.sluice.plan.Compilation;
import dev.sluice.plan.PlanCompiler;
import dev.sluice.plan.SyncPlan;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.StoredPlan;
import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.sync.SyncService;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Everything behind the web server. It needs the store to start, but not the source. */
record Engine(
    Source source,
    PostgresStore store,
    Deployments deployments,
    Replicator replicator,
    SyncService sync)
    implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  static Engine start(ServiceConfig config, Role role) {
    Source source = source(config);
    // An API process that restarts with an older file must not undo a deploy.
    FixedSyncConfig fixed = role.replicates() ? config.syncConfig() : null;
    Optional<SyncPlan> plan = fixed == null ? Optional.empty() : compile(fixed, source);

    PostgresStore store = openStore(config, config.migrate());
    var deployments = new Deployments(store, store);
    var engine =
        new Engine(
            source,
            store,
            deployments,
            new Replicator(source, store, deployments, config.source().slotPrefix()),
            new SyncService(store, deployments, config.limits()));
    if (fixed != null) {
      plan.ifPresent(compiled -> engine.deployIfChanged(fixed.content().text(), compiled));
    }
    if (role.replicates()) {
      engine.replicator.start();
    } else {
      engine.replicator.standBy();
    }
    if (role.servesApi()) {
      engine.sync.start();
    }
    return engine;
  }

  static PostgresSource source(ServiceConfig config) {
    PostgresServer server = config.source().server();
    return new PostgresSource(server, server.maxPoolSize());
  }

  private static Optional<SyncPlan> compile(FixedSyncConfig fixed, Source source) {
    String origin = fixed.content().origin();
    Compilation compiled = PlanCompiler.compile(fixed.content().text(), source.defaultSchema());
    if (compiled.plan() != null) {
      compiled.diagnostics().forEach(warning -> LOG.warn("{}: {}", origin, warning.message()));
      return Optional.of(compiled.plan());
    }
    String errors =
        "The sync config has errors.\n\n"
            + DiagnosticText.report(fixed.content(), compiled.diagnostics());
    if (fixed.exitOnError()) {
      throw new ConfigException(errors);
    }
    LOG.error("{}\nThe last one deployed, if any, stays in use.", errors);
    return Optional.empty();
  }

  static PostgresStore openStore(ServiceConfig config, boolean migrate) {
    PostgresServer server = config.storage();
    try {
      return PostgresStore.open(server, server.maxPoolSize(), migrate);
    } catch (RuntimeException e) {
      throw new ConfigException(
          "The storage database %s cannot be used: %s"
              .formatted(server, NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
  }

  void deployIfChanged(String content, SyncPlan plan) {
    if (!store.find(store.latestVersion()).map(StoredPlan::content).equals(Optional.of(content))) {
      deployments.deploy(content, plan);
    }
  }

  @Override
  public void close() {
    sync.close();
    replicator.close();
    source.close();
    store.close();
  }
}
