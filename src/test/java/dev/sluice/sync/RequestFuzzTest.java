package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.Fuzz;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

class RequestFuzzTest {
  private static final String REQUEST =
      """
      {"buckets":[{"name":"a[1]","after":"7"}],"parameters":{"n":9007199254740993,"r":1.5,"x":[null,{}]},"raw_data":true,"client_id":"c",
       "streams":{"include_defaults":false,"subscriptions":[{"stream":"s","parameters":{"k":"é"},"override_priority":2}]}}
      """;

  private final RequestBodies bodies = new RequestBodies(1000, new MemoryBudget(1 << 20));

  @Test
  void json() {
    Fuzz.text(
        List.of(REQUEST), 5000, ApiException.class, text -> read(text.getBytes(UTF_8), false));
  }

  @Test
  void jsonThatIsNotText() {
    Fuzz.bytes(
        List.of(REQUEST.getBytes(UTF_8), "{}".getBytes(UTF_8)),
        5000,
        ApiException.class,
        body -> read(body, false));
  }

  @Test
  void bson() {
    ByteBuffer document = RawBsonDocument.parse(REQUEST).getByteBuffer().asNIO();
    var sample = new byte[document.remaining()];
    document.get(sample);
    Fuzz.bytes(List.of(sample), 5000, ApiException.class, body -> read(body, true));
  }

  @Test
  void rsocketFrames() {
    List<byte[]> frames =
        Stream.of(
                "00000000 0500 00010000 00004e20 00007530 03612f62 03612f62 000002 7b7d",
                "00000001 1900 0000000a 000002 7b7d 7b7d",
                "00000001 2000 00000005",
                "00000000 0c80 0000000000000000 01",
                "00000001 2400")
            .map(hex -> HexFormat.of().parseHex(hex.replace(" ", "")))
            .toList();
    Fuzz.bytes(
        frames, 5000, ApiException.class, frame -> RSocketFrame.read(ByteBuffer.wrap(frame)));
  }

  private void read(byte[] body, boolean bson) {
    StreamRequest.of(bodies.parse(ByteBuffer.wrap(body), bson));
  }
}
