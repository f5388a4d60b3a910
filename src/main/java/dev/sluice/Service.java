package dev.sluice;

import dev.sluice.config.ServiceConfig;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ConfigurableApplicationContext;

/** A running service: the engine, with the web server in front of it. */
record Service(Engine engine, ConfigurableApplicationContext web) implements AutoCloseable {
  /**
   * Starts the engine and the web server side by side, each taking about as long as the other.
   *
   * @param address where to listen, or null for every interface
   */
  static Service start(ServiceConfig config, @Nullable String address) {
    Logging.configure(config.logging());
    var log = LoggerFactory.getLogger(Service.class);
    config.warnings().forEach(log::warn);
    CompletableFuture<Engine> engine =
        CompletableFuture.supplyAsync(
            () -> Engine.start(config), Thread.ofPlatform().name("start-up")::start);
    try {
      var web = WebServer.start(config, address, engine::join);
      log.info("Listening on port {}, with source {}", config.port(), config.source().server());
      return new Service(engine.join(), web);
    } catch (RuntimeException e) {
      // The engine may have taken the lease, which the next start should not have to wait out.
      engine.thenAccept(Engine::close).exceptionally(_ -> null).join();
      throw e;
    }
  }

  /** Ends the streams first, because the web server would wait for them. */
  @Override
  public void close() {
    AvailabilityChangeEvent.publish(web, ReadinessState.REFUSING_TRAFFIC);
    engine.close();
    web.close();
    LoggerFactory.getLogger(Service.class).info("Stopped");
  }
}
