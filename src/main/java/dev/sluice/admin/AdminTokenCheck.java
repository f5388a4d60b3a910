package dev.sluice.admin;

import dev.sluice.auth.AdminTokens;
import dev.sluice.sync.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a request without an admin token, before its body is read. */
record AdminTokenCheck(AdminTokens tokens) implements HandlerInterceptor {
  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (!tokens.accepts(request.getHeader(HttpHeaders.AUTHORIZATION))) {
      throw new ApiException(401, "PSYNC_S2101", "Authorization failed", null);
    }
    return true;
  }
}
