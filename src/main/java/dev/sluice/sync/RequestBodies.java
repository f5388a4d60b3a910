package dev.sluice.sync;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads JSON bodies, within limits that leave room for a client to name every bucket it may hold.
 */
final class RequestBodies {
  private static final int BASE_BYTES = 1 << 20;
  private static final int BYTES_PER_BUCKET = 200;
  private static final int MAX_BYTES = 1 << 30;
  private static final int MAX_NESTING = 100;

  /** A tree takes memory by the token, so the size of the text alone is too loose a bound. */
  private static final int BASE_TOKENS = 500_000;

  private static final int TOKENS_PER_BUCKET = 6;

  private final int maxBytes;
  private final long maxTokens;
  private final JsonMapper mapper;

  RequestBodies(int maxBuckets) {
    maxBytes = Math.clamp(BASE_BYTES + (long) BYTES_PER_BUCKET * maxBuckets, 0, MAX_BYTES);
    maxTokens = BASE_TOKENS + (long) TOKENS_PER_BUCKET * maxBuckets;
    var constraints =
        StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).maxTokenCount(maxTokens);
    mapper =
        new JsonMapper(JsonFactory.builder().streamReadConstraints(constraints.build()).build());
  }

  /**
   * An empty body gives a missing node.
   *
   * @throws ApiException if the body is past a limit or is not JSON
   */
  JsonNode read(HttpServletRequest request) throws IOException {
    long declared = request.getContentLengthLong();
    requireWithinLimit(declared);
    byte[] body = request.getInputStream().readNBytes(declared < 0 ? maxBytes + 1 : (int) declared);
    requireWithinLimit(body.length);
    try {
      return mapper.readTree(body);
    } catch (StreamConstraintsException e) {
      throw StreamRequest.invalid(
          "The body is nested more than %d deep, has more than %d JSON tokens, or has an overlong name or value."
              .formatted(MAX_NESTING, maxTokens));
    } catch (JacksonException e) {
      throw StreamRequest.invalid("The body is not JSON: " + e.getOriginalMessage());
    }
  }

  private void requireWithinLimit(long bytes) {
    if (bytes > maxBytes) {
      throw new ApiException(
          413,
          "PSYNC_S2001",
          "The request is larger than the limit of " + maxBytes + " bytes.",
          "The limit rises with api.parameters.max_buckets_per_connection.");
    }
  }
}
