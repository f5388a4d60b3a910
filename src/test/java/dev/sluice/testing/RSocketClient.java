package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.bson.RawBsonDocument;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Speaks RSocket a frame at a time. Frames are spelt in hex, apart from the service's own code. */
public final class RSocketClient implements AutoCloseable {
  public static final String JSON = "application/json";

  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] CLOSED = {};

  private final BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
  private final WebSocket socket;

  public RSocketClient(String url) {
    socket =
        HTTP.newWebSocketBuilder()
            .buildAsync(URI.create(url.replace("http", "ws") + "/sync/stream"), new Listener())
            .join();
  }

  public RSocketClient setup(String token) {
    return setup(JSON, 90_000, ("{\"token\":\"Token " + token + "\"}").getBytes(UTF_8));
  }

  public RSocketClient setup(String mimeType, int lifetimeMillis, byte[] metadata) {
    String type = "%02x%s".formatted(mimeType.length(), HEX.formatHex(mimeType.getBytes(UTF_8)));
    return send(
        "00000000 0500 0001 0000 00004e20 %08x %s %s %06x"
            .formatted(lifetimeMillis, type, type, metadata.length),
        metadata);
  }

  public RSocketClient request(int credit, String body) {
    return request(credit, "{\"path\":\"/sync/stream\"}".getBytes(UTF_8), body.getBytes(UTF_8));
  }

  public RSocketClient request(int credit, byte[] metadata, byte[] body) {
    return send("00000001 1900 %08x %06x".formatted(credit, metadata.length), metadata, body);
  }

  public RSocketClient credit(int lines) {
    return send("00000001 2000 %08x".formatted(lines));
  }

  /** If the service has closed the socket, that shows in what is received. */
  public RSocketClient send(String hex, byte[]... rest) {
    var frame = new ByteArrayOutputStream();
    frame.writeBytes(HEX.parseHex(hex.replace(" ", "")));
    Arrays.stream(rest).forEach(frame::writeBytes);
    socket.sendBinary(ByteBuffer.wrap(frame.toByteArray()), true).exceptionally(_ -> null).join();
    return this;
  }

  /** The rest of the next frame, which must begin like this. */
  public byte[] expect(String hex) throws InterruptedException {
    String start = hex.replace(" ", "");
    byte[] frame = next();
    int split = Math.min(frame.length, start.length() / 2);
    assertThat(HEX.formatHex(frame, 0, split)).as(() -> new String(frame, UTF_8)).isEqualTo(start);
    return Arrays.copyOfRange(frame, split, frame.length);
  }

  public JsonNode line() throws InterruptedException {
    return JsonMapper.shared().readTree(new RawBsonDocument(expect("00000001 2820")).toJson());
  }

  /** The text of the error that must come next, and be the last frame. */
  public String error(int stream, int code) throws InterruptedException {
    String text = new String(expect("%08x 2c00 %08x".formatted(stream, code)), UTF_8);
    expectClosed();
    return text;
  }

  public void expectClosed() throws InterruptedException {
    assertThat(next()).as("a frame in place of the end").isEmpty();
  }

  private byte[] next() throws InterruptedException {
    byte[] frame = received.poll(1, TimeUnit.MINUTES);
    assertThat(frame).as("a frame, or the end").isNotNull();
    return frame;
  }

  /** Hangs up without a word. */
  @Override
  public void close() {
    socket.abort();
  }

  private final class Listener implements WebSocket.Listener {
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
      var bytes = new byte[piece.remaining()];
      piece.get(bytes);
      message.writeBytes(bytes);
      if (last) {
        received.add(message.toByteArray());
        message.reset();
      }
      from.request(1);
      return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
      received.add(CLOSED);
      return null;
    }

    @Override
    public void onError(WebSocket from, Throwable cause) {
      received.add(CLOSED);
    }
  }
}
