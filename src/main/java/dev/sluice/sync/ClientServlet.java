package dev.sluice.sync;

import dev.sluice.auth.ClientToken;
import dev.sluice.auth.ClientTokens;
import dev.sluice.auth.TokenException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** A route for clients: checks the method and the token, and turns refusals into responses. */
abstract class ClientServlet extends HttpServlet {
  private final transient ClientTokens tokens;

  ClientServlet(ClientTokens tokens) {
    this.tokens = tokens;
  }

  /** The only method that the request's path takes. */
  abstract String method(HttpServletRequest request);

  abstract void answer(ClientToken token, HttpServletRequest request, HttpServletResponse response)
      throws IOException;

  @Override
  protected final void service(HttpServletRequest request, HttpServletResponse response) {
    try {
      if (!request.getMethod().equals(method(request))) {
        throw new ApiException(
            404, "PSYNC_S2002", "This path takes only " + method(request) + ".", null);
      }
      // The token comes first, so that only known users can have a large body read.
      answer(authenticate(request), request, response);
    } catch (ApiException e) {
      // The protocol has no error line. The client sees a stream end, and connects again.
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
      throw ApiException.of(e);
    }
  }
}
