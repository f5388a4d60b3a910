package dev.sluice;

import dev.sluice.admin.AdminSettings;
import dev.sluice.auth.AdminTokens;
import dev.sluice.config.ServiceConfig;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
import dev.sluice.store.Store;
import dev.sluice.sync.SyncService;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * What the admin API is given, as beans. The engine closes its parts, in order, so Spring must not.
 */
@Configuration(proxyBeanMethods = false)
final class EngineParts {
  @Bean(destroyMethod = "")
  SyncService sync(Engine engine) {
    return engine.sync();
  }

  @Bean(destroyMethod = "")
  Store store(Engine engine) {
    return engine.store();
  }

  @Bean(destroyMethod = "")
  Source source(Engine engine) {
    return engine.source();
  }

  @Bean(destroyMethod = "")
  Replicator replicator(Engine engine) {
    return engine.replicator();
  }

  @Bean
  Deployments deployments(Engine engine) {
    return engine.deployments();
  }

  @Bean
  AdminTokens adminTokens(ServiceConfig config) {
    return config.adminTokens();
  }

  @Bean
  AdminSettings adminSettings(ServiceConfig config) {
    return new AdminSettings(
        config.syncConfig() != null,
        config.shapes() != null,
        config.source().id(),
        config.source().tag(),
        "postgresql://" + config.source().server());
  }
}
