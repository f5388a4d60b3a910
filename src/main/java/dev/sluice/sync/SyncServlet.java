package dev.sluice.sync;

import dev.sluice.auth.ClientToken;
import dev.sluice.auth.ClientTokens;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** {@code POST /sync/stream}. A stream keeps its request's thread, which should be virtual. */
public final class SyncServlet extends ClientServlet {
  private final transient SyncService service;
  private final transient RequestBodies bodies;

  public SyncServlet(SyncService service, ClientTokens tokens) {
    super(tokens);
    this.service = service;
    this.bodies = new RequestBodies(service.limits().maxBuckets());
  }

  @Override
  String method(HttpServletRequest request) {
    return "POST";
  }

  @Override
  void answer(ClientToken token, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    service.stream(
        token,
        StreamRequest.of(bodies.read(request)),
        new HttpTransport(request.getHeader("Accept"), response));
  }
}
