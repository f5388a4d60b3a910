package dev.sluice.sync;

import dev.sluice.auth.ClientTokens;
import java.util.List;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.websocket.core.server.WebSocketServerComponents;
import org.eclipse.jetty.websocket.core.server.WebSocketUpgradeHandler;

/** Takes WebSocket upgrades of the stream's path, ahead of the servlets. */
public final class WebSockets {
  /** Larger messages are sent in pieces. */
  private static final int MAX_FRAME_BYTES = 1 << 20;

  private WebSockets() {}

  public static void install(Server server, SyncService service, ClientTokens tokens) {
    var handler =
        new WebSocketUpgradeHandler(WebSocketServerComponents.ensureWebSocketComponents(server));
    handler.getConfiguration().setMaxFrameSize(MAX_FRAME_BYTES);
    handler.addMapping(
        SyncServlet.PATH,
        (_, response, _) -> {
          // With permessage-deflate, each waiting socket would hold a compressor.
          response.setExtensions(List.of());
          return new MessageSocket(server.getScheduler(), service, tokens);
        });
    handler.setHandler(server.getHandler());
    server.setHandler(handler);
  }
}
