package dev.sluice.sync;

import static dev.sluice.testing.SluiceProcess.AUDIENCE;
import static dev.sluice.testing.SluiceProcess.JWT_SECRET;
import static dev.sluice.testing.SluiceProcess.KEY_ID;

import com.nimbusds.jose.util.Base64URL;
import dev.sluice.replication.Admission;
import dev.sluice.replication.Deployments;
import dev.sluice.store.LogStore;
import dev.sluice.store.Store;
import dev.sluice.store.StoreListener;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestAdmission;
import dev.sluice.testing.TrustedKeys;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;

/** The serving half of a process, on a free port, with hooks on its calls to the store. */
final class SyncServer implements AutoCloseable {
  final Hooks hooks = new Hooks();
  final SyncService service;
  private final WebServer web;
  private final List<ModelClient> clients = new ArrayList<>();

  SyncServer(Store store, SyncLimits limits) {
    this(store, limits, ClientMemory.ofHeap(1 << 30));
  }

  SyncServer(Store store, SyncLimits limits, ClientMemory memory) {
    this(store, new TestAdmission(), limits, memory);
  }

  SyncServer(Store store, Admission admission) {
    this(store, admission, SyncLimits.DEFAULT, ClientMemory.ofHeap(1 << 30));
  }

  private SyncServer(Store store, Admission admission, SyncLimits limits, ClientMemory memory) {
    service =
        new SyncService(hooked(store), new Deployments(store, store), admission, limits, memory);
    service.start();
    var tokens =
        TrustedKeys.of(
            List.of(Map.of("kty", "oct", "kid", KEY_ID, "k", "" + Base64URL.encode(JWT_SECRET))),
            AUDIENCE);
    var factory = new JettyServletWebServerFactory(0);
    factory.setAddress(InetAddress.getLoopbackAddress());
    factory.addServerCustomizers(server -> WebSockets.install(server, service, tokens));
    web =
        factory.getWebServer(
            new FilterRegistrationBean<>(new CorsFilter("")),
            new ServletRegistrationBean<>(new SyncServlet(service, tokens), SyncServlet.PATH),
            new ServletRegistrationBean<>(
                new WriteCheckpointServlet(service, tokens),
                WriteCheckpointServlet.PATHS.toArray(String[]::new)));
    web.start();
  }

  /** The hooks also see the calls that the store makes to its listener. */
  private LogStore hooked(Store store) {
    LogStore hooked = hooks.wrap(LogStore.class, store);
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("subscribe")
                ? store.subscribe(hooks.wrap(StoreListener.class, (StoreListener) arguments[0]))
                : Proxy.getInvocationHandler(hooked).invoke(proxy, method, arguments);
    return (LogStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {LogStore.class}, handler);
  }

  String url() {
    return "http://127.0.0.1:" + web.getPort();
  }

  /** A client that is not connected yet. It is closed, and so checked, with the server. */
  ModelClient client(String user) {
    return client(user, Map.of());
  }

  ModelClient client(String user, Map<String, ?> claims) {
    var client = new ModelClient(url(), SluiceProcess.signedToken(user, claims));
    clients.add(client);
    return client;
  }

  ModelClient synced(String user) {
    return client(user).connect().awaitFirstSync();
  }

  /** How often it has asked the store for anything that a stream needs. */
  int reads() {
    return Stream.of("headers", "chunks", "lookups").mapToInt(hooks::calls).sum();
  }

  @Override
  public void close() {
    hooks.clear();
    service.close();
    try {
      clients.forEach(ModelClient::close);
    } finally {
      web.stop();
    }
  }
}
