package dev.sluice.sync;

import dev.sluice.auth.TokenException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A refusal to show to the caller, in the form that PowerSync's clients and scripts read. */
public final class ApiException extends RuntimeException {
  private final int status;
  private final String code;
  private final String description;
  private final @Nullable String details;

  public ApiException(int status, String code, String description, @Nullable String details) {
    super(
        "[" + code + "] " + description + (details == null ? "" : "\n  " + details),
        null,
        false,
        false);
    this.status = status;
    this.code = code;
    this.description = description;
    this.details = details;
  }

  static ApiException of(TokenException refusal) {
    return new ApiException(401, refusal.code(), String.valueOf(refusal.getMessage()), null);
  }

  public static ApiException invalid(String details) {
    return new ApiException(400, "PSYNC_S2001", "Validation failed", details);
  }

  /** Clients ask again. */
  public static ApiException unavailable(String description) {
    return new ApiException(503, "PSYNC_S2003", description, null);
  }

  public static ApiException noRoute(String method, String path) {
    return new ApiException(
        404, "PSYNC_S2002", "Not found", "This process has no route " + method + " " + path + ".");
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  public String description() {
    return description;
  }

  /** The JSON of the response. */
  public byte[] body() {
    ObjectNode body = JsonMapper.shared().createObjectNode();
    ObjectNode error = body.putObject("error");
    error.put("code", code).put("status", status).put("description", description);
    if (details != null) {
      error.put("details", details);
    }
    error.put("name", name());
    return JsonMapper.shared().writeValueAsBytes(body);
  }

  public void writeTo(HttpServletResponse response) {
    byte[] bytes = body();
    response.setStatus(status);
    // The request's body may be unread, in which case the server hangs up without warning.
    response.setHeader("Connection", "close");
    response.setContentType("application/json");
    response.setContentLength(bytes.length);
    try {
      response.getOutputStream().write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String name() {
    return switch (status) {
      case 400 -> "ValidationError";
      case 401 -> "AuthorizationError";
      default -> "ServiceError";
    };
  }
}
