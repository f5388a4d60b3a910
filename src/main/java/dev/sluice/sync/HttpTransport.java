package dev.sluice.sync;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * Sends lines as an open-ended response. Until the first, it can still become an error response.
 */
final class HttpTransport implements Transport {
  private static final String NDJSON = "application/x-ndjson";
  private static final String BSON = "application/vnd.powersync.bson-stream";

  private final HttpServletResponse response;
  private final boolean bson;

  HttpTransport(@Nullable String accept, HttpServletResponse response) {
    this.response = response;
    this.bson = prefersBson(accept);
  }

  @Override
  public boolean isBson() {
    return bson;
  }

  @Override
  public void send(byte[] lines, int length) throws IOException {
    if (!response.isCommitted()) {
      // Clients compare the type as text, so it must have no charset.
      response.setContentType(bson ? BSON : NDJSON);
      response.setHeader("X-Accel-Buffering", "no");
    }
    ServletOutputStream out = response.getOutputStream();
    out.write(lines, 0, length);
    out.flush();
  }

  private static boolean prefersBson(@Nullable String accept) {
    try {
      List<MediaType> types = MediaType.parseMediaTypes(accept);
      return quality(types, BSON) > quality(types, NDJSON);
    } catch (InvalidMediaTypeException _) {
      return false;
    }
  }

  private static double quality(List<MediaType> types, String name) {
    for (MediaType type : types) {
      if (name.equals(type.getType() + "/" + type.getSubtype())) {
        return type.getQualityValue();
      }
    }
    return 0;
  }
}
