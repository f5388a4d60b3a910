package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gzip, deflate           | gzip
          gzip, deflate, br, zstd | zstd
          GZIP;q=0.5, zstd;q=0    | gzip
          gzip;q=0                |
          br, identity            |
          ;;"=,                   |
                                  |
          """)
  void choosesTheBestThatIsAccepted(String header, String name) {
    Compression chosen = Compression.forAcceptEncoding(header);

    assertThat(chosen == null ? null : chosen.name()).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd"})
  void eachWriteCanBeReadBeforeTheNextAndTheEndIsValid(String name) throws IOException {
    var random = new Random(3);
    Compression compression = Compression.forAcceptEncoding(name);
    var plain = new ByteArrayOutputStream();
    var sent = new ByteArrayOutputStream();
    for (int i = 0; i < 40; i++) {
      var noise = new byte[1 + random.nextInt(1 << (i % 19))];
      random.nextBytes(noise);
      byte[] bytes = i % 2 == 0 ? noise : HexFormat.of().formatHex(noise).getBytes(UTF_8);
      int length = 1 + random.nextInt(bytes.length);
      plain.write(bytes, 0, length);
      sent.writeBytes(compression.compress(bytes, length));
      Compression.forAcceptEncoding(name).compress(noise, noise.length);

      try (InputStream in = decode(name, sent)) {
        assertThat(in.readNBytes(plain.size())).isEqualTo(plain.toByteArray());
      }
    }
    sent.writeBytes(compression.trailer());

    try (InputStream in = decode(name, sent)) {
      assertThat(in.readAllBytes()).isEqualTo(plain.toByteArray());
    }
    assertThat(sent.size()).isLessThan(plain.size());
  }

  private static InputStream decode(String name, ByteArrayOutputStream sent) throws IOException {
    var in = new ByteArrayInputStream(sent.toByteArray());
    return name.equals("gzip") ? new GZIPInputStream(in) : new ZstdInputStream(in);
  }
}
