package dev.sluice;

import dev.sluice.admin.MetricsServer;
import dev.sluice.config.ConfigException;
import dev.sluice.config.ServiceConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ConfigurableApplicationContext;

/** A running service: the engine, with a web server in front of it if there is a route to serve. */
record Service(
    Engine engine,
    Optional<ConfigurableApplicationContext> web,
    Optional<ProbeFiles> probeFiles,
    Optional<MetricsServer> metrics)
    implements AutoCloseable {
  /**
   * Starts the engine and the web server side by side, each taking about as long as the other.
   *
   * @param address where to listen, or null for every interface
   */
  static Service start(ServiceConfig config, Role role, @Nullable String address) {
    Logging.configure(config.logging());
    var log = LoggerFactory.getLogger(Service.class);
    config.warnings().forEach(log::warn);
    Optional<ProbeFiles> probeFiles =
        config.probes().files() ? Optional.of(new ProbeFiles()) : Optional.empty();
    Optional<MetricsServer> metrics =
        Optional.ofNullable(config.metricsPort()).map(port -> serveMetrics(address, port));
    CompletableFuture<Engine> engine =
        CompletableFuture.supplyAsync(
            () -> Engine.start(config, role), Thread.ofPlatform().name("start-up")::start);
    try {
      Optional<ConfigurableApplicationContext> web =
          role.servesApi() || role.servesProbes(config)
              ? Optional.of(WebServer.start(config, role, address, engine::join))
              : Optional.empty();
      var service = new Service(engine.join(), web, probeFiles, metrics);
      metrics.ifPresent(
          server -> server.watch(service.engine.replicator(), service.engine.store()));
      probeFiles.ifPresent(ProbeFiles::started);
      log.info(
          "{}, with source {}",
          web.isPresent() ? "Listening on port " + config.port() : "Started",
          config.source().server());
      return service;
    } catch (RuntimeException e) {
      // The engine may have taken the lease, which the next start should not have to wait out.
      engine.thenAccept(Engine::close).exceptionally(_ -> null).join();
      throw e;
    }
  }

  private static MetricsServer serveMetrics(@Nullable String address, int port) {
    try {
      return new MetricsServer(
          new InetSocketAddress(address == null ? null : InetAddress.ofLiteral(address), port));
    } catch (IOException e) {
      throw new ConfigException(
          "telemetry.prometheus_port %d cannot be opened: %s.".formatted(port, e.getMessage()));
    }
  }

  /** Ends the streams first, because the web server would wait for them. */
  @Override
  public void close() {
    probeFiles.ifPresent(ProbeFiles::close);
    web.ifPresent(
        context -> AvailabilityChangeEvent.publish(context, ReadinessState.REFUSING_TRAFFIC));
    engine.close();
    web.ifPresent(ConfigurableApplicationContext::close);
    metrics.ifPresent(MetricsServer::close);
    LoggerFactory.getLogger(Service.class).info("Stopped");
  }
}
