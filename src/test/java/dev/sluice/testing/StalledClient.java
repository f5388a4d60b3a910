package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;

/** Asks for a stream over HTTP, and reads nothing past the status. */
public final class StalledClient implements AutoCloseable {
  private final Socket socket = new Socket();

  public StalledClient(String url, String token) {
    this(url, token, 0, "");
  }

  /** The body may be shorter than it is said to be. */
  public StalledClient(String url, String token, int bodyBytes, String body) {
    URI uri = URI.create(url);
    String request =
        "POST /sync/stream HTTP/1.1\r\nHost: sluice\r\nAuthorization: Token %s\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(token, bodyBytes, body);
    try {
      socket.setReceiveBufferSize(4096);
      socket.setSoTimeout(120_000);
      socket.connect(new InetSocketAddress(uri.getHost(), uri.getPort()));
      socket.getOutputStream().write(request.getBytes(US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int status() throws IOException {
    byte[] start = socket.getInputStream().readNBytes("HTTP/1.1 200".length());
    return Integer.parseInt(new String(start, US_ASCII).substring("HTTP/1.1 ".length()));
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
