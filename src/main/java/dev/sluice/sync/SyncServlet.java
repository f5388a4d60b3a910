package dev.sluice.sync;

import dev.sluice.auth.ClientToken;
import dev.sluice.auth.ClientTokens;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** {@code POST /sync/stream}. A stream keeps its request's thread, which should be virtual. */
public final class SyncServlet extends ClientServlet {
  public static final String PATH = "/sync/stream";

  private final transient SyncService service;

  public SyncServlet(SyncService service, ClientTokens tokens) {
    super(tokens);
    this.service = service;
  }

  @Override
  String method(HttpServletRequest request) {
    return "POST";
  }

  @Override
  void answer(ClientToken token, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    StreamRequest wanted = StreamRequest.of(service.bodies().read(request));
    try (var transport = new HttpTransport(request, response)) {
      service.stream(token, wanted, transport);
    }
    if (!response.isCommitted()) {
      throw ApiException.unavailable("The service stopped serving before the stream began.");
    }
  }
}
