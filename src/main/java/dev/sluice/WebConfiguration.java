package dev.sluice;

import dev.sluice.admin.AdminConfiguration;
import dev.sluice.config.ServiceConfig;
import dev.sluice.shapes.ShapeService;
import dev.sluice.shapes.ShapeServlet;
import dev.sluice.sync.ApiException;
import dev.sluice.sync.CorsFilter;
import dev.sluice.sync.SyncServlet;
import dev.sluice.sync.WebSockets;
import dev.sluice.sync.WriteCheckpointServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jetty.JettyServerCustomizer;
import org.springframework.boot.jetty.autoconfigure.servlet.JettyServletWebServerAutoConfiguration;
import org.springframework.boot.servlet.autoconfigure.actuate.web.ServletManagementContextAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.actuate.endpoint.web.WebMvcHealthEndpointExtensionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.handler.MappedInterceptor;

/**
 * The beans of the web server. Auto-configurations are named one by one, which keeps start-up
 * short.
 */
@Configuration(proxyBeanMethods = false)
@Import(AdminConfiguration.class)
@ImportAutoConfiguration({
  JettyServletWebServerAutoConfiguration.class,
  DispatcherServletAutoConfiguration.class,
  WebMvcAutoConfiguration.class,
  JacksonAutoConfiguration.class,
  HttpMessageConvertersAutoConfiguration.class,
  LifecycleAutoConfiguration.class,
  ApplicationAvailabilityAutoConfiguration.class,
  AvailabilityProbesAutoConfiguration.class,
  EndpointAutoConfiguration.class,
  WebEndpointAutoConfiguration.class,
  HealthContributorRegistryAutoConfiguration.class,
  HealthEndpointAutoConfiguration.class,
  WebMvcHealthEndpointExtensionAutoConfiguration.class,
  ManagementContextAutoConfiguration.class,
  ServletManagementContextAutoConfiguration.class
})
final class WebConfiguration {
  /** Every client reconnects at once after a restart. */
  private static final int ACCEPT_QUEUE = 4096;

  @Bean
  JettyServerCustomizer streamingConnectors() {
    return server -> {
      for (Connector connector : server.getConnectors()) {
        ((ServerConnector) connector).setAcceptQueueSize(ACCEPT_QUEUE);
        // Otherwise each idle stream holds a 32 KB buffer. Streams join small lines themselves.
        connector
            .getConnectionFactory(HttpConnectionFactory.class)
            .getHttpConfiguration()
            .setOutputAggregationSize(0);
      }
    };
  }

  @Bean
  JettyServerCustomizer webSockets(Engine engine, ServiceConfig config) {
    return server -> WebSockets.install(server, engine.sync(), config.clientTokens());
  }

  @Bean
  FilterRegistrationBean<CorsFilter> cors() {
    var registration = new FilterRegistrationBean<>(new CorsFilter(ShapeServlet.PATH));
    registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
    return registration;
  }

  @Bean
  FilterRegistrationBean<ClosedRoutes> closedRoutes(Role role, ServiceConfig config) {
    var registration =
        new FilterRegistrationBean<>(new ClosedRoutes(role.servesApi(), role.servesProbes(config)));
    registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 1);
    return registration;
  }

  /** The admin API would otherwise deploy into another service's storage, and show its data. */
  @Bean
  MappedInterceptor storeRefusal(Engine engine, ServiceConfig config) {
    return new MappedInterceptor(
        new String[] {"/api/**"},
        new HandlerInterceptor() {
          @Override
          public boolean preHandle(
              HttpServletRequest request, HttpServletResponse response, Object handler) {
            Optional<String> refusal = engine.replicator().guard().refusal();
            // Without a token, the request is refused for that.
            if (refusal.isPresent()
                && config.adminTokens().accepts(request.getHeader(HttpHeaders.AUTHORIZATION))) {
              throw ApiException.unavailable(refusal.get());
            }
            return true;
          }
        });
  }

  @Bean
  ServletRegistrationBean<SyncServlet> syncStream(Engine engine, ServiceConfig config) {
    var servlet = new SyncServlet(engine.sync(), config.clientTokens());
    var registration = new ServletRegistrationBean<>(servlet, SyncServlet.PATH);
    registration.setLoadOnStartup(1);
    return registration;
  }

  @Bean
  ServletRegistrationBean<ShapeServlet> shapes(Engine engine, ServiceConfig config, Role role) {
    ShapeService service =
        config.shapes() == null || !role.servesApi()
            ? null
            : new ShapeService(
                engine.source(), engine.store(), engine.sync()::reader, config.shapes());
    return new ServletRegistrationBean<>(
        new ShapeServlet(service, config.limits().maxConnections()), ShapeServlet.PATH);
  }

  @Bean
  ServletRegistrationBean<WriteCheckpointServlet> writeCheckpoints(
      Engine engine, ServiceConfig config) {
    var servlet = new WriteCheckpointServlet(engine.sync(), config.clientTokens());
    return new ServletRegistrationBean<>(
        servlet, WriteCheckpointServlet.PATHS.toArray(String[]::new));
  }
}
