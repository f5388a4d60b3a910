package dev.sluice.sync;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.eclipse.jetty.ee11.servlet.ServletContextRequest;
import org.eclipse.jetty.io.AbstractEndPoint;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * Sends lines as an open-ended response. Until the first, it can still become an error response.
 */
final class HttpTransport implements Transport, Closeable {
  private static final String NDJSON = "application/x-ndjson";
  private static final String BSON = "application/vnd.powersync.bson-stream";
  private static final int SHORT_QUEUE_BYTES = 128 << 10;

  private final HttpServletResponse response;
  private final AbstractEndPoint socket;
  private final boolean bson;
  private final @Nullable Compression compression;
  private boolean started;

  /** The request's body must have been read. */
  HttpTransport(HttpServletRequest request, HttpServletResponse response) {
    this.response = response;
    socket =
        (AbstractEndPoint)
            ServletContextRequest.getServletContextRequest(request)
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
    bson = prefersBson(request.getHeader("Accept"));
    compression = Compression.forAcceptEncoding(request.getHeader("Accept-Encoding"));
  }

  @Override
  public boolean isBson() {
    return bson;
  }

  /** Jetty reads nothing during a response, and would notice only at the second write after. */
  @Override
  public void whenGone(Runnable action) {
    Runnable onReadable =
        () -> {
          try {
            if (socket.fill(BufferUtil.allocate(1)) < 0) {
              action.run();
            }
          } catch (IOException _) {
            action.run();
          }
        };
    socket.tryFillInterested(Callback.from(onReadable, _ -> {}));
  }

  /** The kernel would otherwise take megabytes, which cost time to make and memory to keep. */
  @Override
  public void queueLess() throws IOException {
    if (socket.getTransport() instanceof NetworkChannel channel) {
      channel.setOption(StandardSocketOptions.SO_SNDBUF, SHORT_QUEUE_BYTES);
    }
  }

  @Override
  public void send(byte[] lines, int length) throws IOException {
    if (!started) {
      started = true;
      // Clients compare the type as text, so it must have no charset.
      response.setContentType(bson ? BSON : NDJSON);
      response.setHeader("X-Accel-Buffering", "no");
      if (compression != null) {
        response.setHeader("Content-Encoding", compression.name());
      }
    }
    ServletOutputStream out = response.getOutputStream();
    byte[] bytes = compression == null ? lines : compression.compress(lines, length);
    int size = compression == null ? length : bytes.length;
    SyncMetrics.SENT_BYTES.increment(size);
    out.write(bytes, 0, size);
    out.flush();
  }

  @Override
  public void close() throws IOException {
    // Jetty reads the next request from the same socket.
    socket.getFillInterest().onFail(new CancellationException());
    if (started && compression != null) {
      response.getOutputStream().write(compression.trailer());
    }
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
