package dev.sluice.shapes;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.replication.ShapeException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The statuses and headers of the shape API. */
final class Reply {
  static final String CACHE_SNAPSHOT =
      "public, max-age=604800, s-maxage=3600, stale-while-revalidate=2629746";
  static final String CACHE_CATCH_UP = "public, max-age=60, stale-while-revalidate=300";
  static final String CACHE_LIVE = "public, max-age=5, stale-while-revalidate=5";
  static final String NO_CACHE = "no-cache";

  private static final String EXPOSED =
      "electric-cursor,electric-handle,electric-has-data,electric-offset,electric-schema,electric-snapshot,electric-up-to-date,retry-after";
  private static final Instant CURSOR_EPOCH = Instant.parse("2024-10-09T00:00:00Z");
  private static final int CURSOR_JITTER = 3600;

  private final HttpServletRequest request;
  private final HttpServletResponse response;

  Reply(HttpServletRequest request, HttpServletResponse response) {
    this.request = request;
    this.response = response;
    allowOrigin();
  }

  private void allowOrigin() {
    response.setHeader(
        "Access-Control-Allow-Origin", requireNonNullElse(request.getHeader("Origin"), "*"));
    response.setHeader("Access-Control-Allow-Methods", "GET, POST, HEAD, DELETE, OPTIONS");
    response.setHeader("Access-Control-Expose-Headers", EXPOSED);
    response.setHeader("Vary", "Origin");
  }

  void preflight() {
    response.setHeader("Access-Control-Allow-Headers", "if-none-match, content-type");
    response.setHeader("Access-Control-Max-Age", "86400");
    empty(HttpServletResponse.SC_NO_CONTENT);
  }

  void empty(int status) {
    cache(NO_CACHE).response.setStatus(status);
  }

  Reply header(String name, Object value) {
    response.setHeader("electric-" + name, value.toString());
    return this;
  }

  Reply cache(String control) {
    response.setHeader("Cache-Control", request.getMethod().equals("GET") ? control : NO_CACHE);
    return this;
  }

  /** Differs from the request's, so that no cache hands a client its own last answer again. */
  Reply cursor(@Nullable String given, Duration longPoll) {
    long step = Math.max(1, longPoll.toSeconds());
    long next =
        Math.ceilDiv(Duration.between(CURSOR_EPOCH, Instant.now()).toSeconds(), step) * step;
    long last = given != null && given.matches("\\d{1,18}") ? Long.parseLong(given) : 0;
    return header(
        "cursor",
        next > last ? next : last + 1 + ThreadLocalRandom.current().nextInt(CURSOR_JITTER));
  }

  /**
   * Sends a page, unless the client has it. One that {@code mayRevalidate} is the same each time.
   */
  void page(String handle, Offset from, Page page, boolean mayRevalidate) throws IOException {
    String tag = place(handle, from, page.end(), mayRevalidate);
    header("has-data", mayRevalidate);
    if (page.isUpToDate()) {
      header("up-to-date", "");
    }

    String held = request.getHeader("If-None-Match");
    if (held != null
        && Stream.of(held.split(","))
            .anyMatch(each -> each.strip().replaceAll("^W/|\"", "").equals(tag))) {
      response.setStatus(HttpServletResponse.SC_NOT_MODIFIED);
      return;
    }
    response.setContentLength(page.size());
    page.writeTo(body("application/json"));
  }

  /** The headers of a response that is made anew for each request. */
  Reply unrepeatable(String handle, Offset from, Offset end) {
    place(handle, from, end, false);
    return header("has-data", true);
  }

  /** Says which part of which log the response is, and returns its entity tag. */
  private String place(String handle, Offset from, Offset end, boolean mayRevalidate) {
    String tag = handle + ":" + from + ":" + end + (mayRevalidate ? "" : ":" + System.nanoTime());
    header("handle", handle).header("offset", end).response.setHeader("ETag", '"' + tag + '"');
    return tag;
  }

  OutputStream body(String type) throws IOException {
    response.setContentType(type);
    return response.getOutputStream();
  }

  /** {@code handle} is that of the shape to start again with, if known. */
  void mustRefetch(@Nullable String handle) throws IOException {
    if (begin(HttpServletResponse.SC_CONFLICT)) {
      if (handle != null) {
        header("handle", handle);
      }
      cache("public, max-age=" + (handle == null ? 1 : 60) + ", must-revalidate");
      send(List.of(Map.of("headers", Map.of("control", "must-refetch"))));
    }
  }

  void refuse(ShapeException refusal) throws IOException {
    String parameter = refusal.parameter();
    String message = String.valueOf(refusal.getMessage());
    if (parameter == null) {
      error(HttpServletResponse.SC_SERVICE_UNAVAILABLE, Map.of("message", message));
      return;
    }
    Object errors = List.of(message);
    for (String part : List.of(parameter.split("\\.")).reversed()) {
      errors = Map.of(part, errors);
    }
    error(
        HttpServletResponse.SC_BAD_REQUEST, Map.of("message", "Invalid request", "errors", errors));
  }

  void error(int status, String message) throws IOException {
    error(status, Map.of("message", message));
  }

  void error(int status, Map<String, ?> body) throws IOException {
    if (begin(status)) {
      response.setHeader("Cache-Control", "no-store");
      response.setHeader("Surrogate-Control", "no-store");
      if (status == HttpServletResponse.SC_SERVICE_UNAVAILABLE) {
        response.setHeader("Retry-After", "1");
      }
      send(body);
    }
  }

  /** False for a stream of events that has begun. It just ends, and the client asks again. */
  private boolean begin(int status) {
    if (response.isCommitted()) {
      return false;
    }
    response.reset();
    allowOrigin();
    response.setStatus(status);
    return true;
  }

  private void send(Object json) throws IOException {
    byte[] bytes = JsonMapper.shared().writeValueAsBytes(json);
    response.setContentLength(bytes.length);
    body("application/json").write(bytes);
  }
}
