package dev.sluice.sync;

import dev.sluice.auth.ClientToken;
import dev.sluice.auth.ClientTokens;
import dev.sluice.auth.TokenException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** {@code POST /sync/stream}. A stream keeps its request's thread, which should be virtual. */
public final class SyncServlet extends HttpServlet {
  private final transient SyncService service;
  private final transient ClientTokens tokens;
  private final transient RequestBodies bodies;

  public SyncServlet(SyncService service, ClientTokens tokens) {
    this.service = service;
    this.tokens = tokens;
    this.bodies = new RequestBodies(service.limits().maxBuckets());
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) {
    try {
      if (!request.getMethod().equals("POST")) {
        throw new ApiException(404, "PSYNC_S2002", "This path takes only POST.", null);
      }
      // The token comes first, so that only known users can have a large body read.
      service.stream(
          authenticate(request),
          StreamRequest.of(bodies.read(request)),
          new HttpTransport(request.getHeader("Accept"), response));
    } catch (ApiException e) {
      // The protocol has no error line. The client sees the stream end, and connects again.
      if (!response.isCommitted()) {
        e.writeTo(response);
      }
    } catch (IOException _) {
      // The client has gone, or has not sent the whole request.
      response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
    }
  }

  private ClientToken authenticate(HttpServletRequest request) {
    try {
      return tokens.verify(request.getHeader("Authorization"));
    } catch (TokenException e) {
      throw new ApiException(401, e.code(), String.valueOf(e.getMessage()), null);
    }
  }
}
