package dev.sluice;

import dev.sluice.admin.DeployCheck;
import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigText;
import dev.sluice.config.MongoServer;
import dev.sluice.config.PostgresServer;
import dev.sluice.config.ServiceConfig;
import dev.sluice.config.ServiceConfig.FixedSyncConfig;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.replication.StoreGuard;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.ChunkBuilder;
import dev.sluice.store.Store;
import dev.sluice.store.StoreSetUp;
import dev.sluice.store.StoredPlan;
import dev.sluice.store.mongo.MongoSetUp;
import dev.sluice.store.postgres.PostgresSetUp;
import dev.sluice.sync.SyncService;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Everything behind the web server. It needs the store to start, but not the source. */
record Engine(
    Source source, Store store, Deployments deployments, Replicator replicator, SyncService sync)
    implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  static Engine start(ServiceConfig config, Role role) {
    ChunkBuilder.loadCompressor();
    Source source = source(config);
    Store store = openStore(config, config.migrate());
    var deployments = new Deployments(store, store);
    var replicator = new Replicator(source, store, deployments, config.source().slotPrefix());
    StoreGuard guard = replicator.guard();
    var engine =
        new Engine(
            source,
            store,
            deployments,
            replicator,
            new SyncService(store, deployments, guard, config.limits()));
    guard.onRefusal(engine.sync::endStreams);
    guard.awaitFirstCheck();
    // An API process that restarts with an older file must not undo a deploy.
    if (role.replicates()) {
      try {
        replicator.deployWith(() -> engine.deployOwn(config.syncConfig()));
      } catch (ConfigException | SourceException e) {
        engine.close();
        throw e;
      }
    }
    if (config.shapes() != null) {
      engine.replicator.keepShapes(config.shapes().max());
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

  static StoreSetUp storeSetUp(ServiceConfig config) {
    return switch (config.storage()) {
      case PostgresServer server -> new PostgresSetUp(server, server.maxPoolSize());
      case MongoServer server ->
          new MongoSetUp(server.settings(), server.database(), server.maxPoolSize());
    };
  }

  static Store openStore(ServiceConfig config, boolean migrate) {
    try {
      return storeSetUp(config).open(migrate);
    } catch (RuntimeException e) {
      throw new ConfigException(
          "The storage database %s cannot be used: %s"
              .formatted(
                  config.storage(), NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
  }

  /** Brings the newest stored version in line with this process's file and compiler. */
  private void deployOwn(@Nullable FixedSyncConfig fixed) {
    if (fixed == null || !deployFile(fixed)) {
      deployments
          .recompileLatest()
          .ifPresent(plan ->
              LOG.info(
                  "This Sluice compiles the sync config differently. Deployed it again as version {}.",
                  plan.version()));
    }
  }

  /** Returns whether it was deployed. */
  private boolean deployFile(FixedSyncConfig fixed) {
    try {
      return deployIfChanged(fixed.content());
    } catch (ConfigException | SourceException e) {
      if (fixed.exitOnError()) {
        throw e;
      }
      LOG.error("{} The last one deployed, if any, stays in use.", e.getMessage());
      return false;
    }
  }

  /**
   * Does nothing, and so needs no source, if this is the newest stored text.
   *
   * @return whether it was deployed
   * @throws ConfigException with the diagnostics, if it is invalid
   */
  boolean deployIfChanged(ConfigText config) {
    if (store
        .find(store.latestVersion())
        .map(StoredPlan::content)
        .equals(Optional.of(config.text()))) {
      return false;
    }
    Compilation compiled = DeployCheck.compile(config.text(), source);
    String report = DiagnosticText.report(config, compiled.diagnostics());
    if (compiled.plan() == null) {
      throw new ConfigException("The sync config has errors.\n\n" + report);
    }
    if (!compiled.diagnostics().isEmpty()) {
      LOG.warn("The sync config has warnings.\n\n{}", report);
    }
    int version = deployments.deploy(config.text(), compiled.plan()).version();
    LOG.info("Deployed {} as sync config version {}.", config, version);
    return true;
  }

  @Override
  public void close() {
    Logging.stopping();
    sync.close();
    replicator.close();
    source.close();
    store.close();
  }
}
