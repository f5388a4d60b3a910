package dev.sluice;

import dev.sluice.store.Store;
import dev.sluice.sync.SyncService;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** The engine's parts as beans. The engine closes them, in order, so Spring must not. */
@Configuration(proxyBeanMethods = false)
final class EngineParts {
  @Bean(destroyMethod = "")
  SyncService sync(Engine engine) {
    return engine.sync();
  }

  @Bean(destroyMethod = "")
  @Primary
  Store store(Engine engine) {
    return engine.store();
  }
}
