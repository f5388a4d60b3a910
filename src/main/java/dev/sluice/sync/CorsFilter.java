package dev.sluice.sync;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Lets pages of any origin call the service. No cookie grants anything, so that is safe. */
public final class CorsFilter extends HttpFilter {
  private final String exemptPath;

  /** The route at {@code exemptPath} has rules of its own. */
  public CorsFilter(String exemptPath) {
    this.exemptPath = exemptPath;
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getServletPath().equals(exemptPath)) {
      chain.doFilter(request, response);
      return;
    }
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Expose-Headers", "Content-Type");
    if (!request.getMethod().equals("OPTIONS")) {
      chain.doFilter(request, response);
      return;
    }
    response.setHeader("Access-Control-Allow-Methods", "GET,HEAD,POST");
    response.setHeader(
        "Access-Control-Allow-Headers", "Content-Type, Authorization, User-Agent, X-User-Agent");
    response.setHeader("Access-Control-Max-Age", "3600");
    response.setStatus(HttpServletResponse.SC_NO_CONTENT);
  }
}
