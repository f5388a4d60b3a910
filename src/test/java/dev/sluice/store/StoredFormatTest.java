package dev.sluice.store;

import static dev.sluice.store.TestBatch.key;
import static dev.sluice.store.TestBatch.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored bytes outlive the program that wrote them. A change here needs a new format number. */
class StoredFormatTest {
  private record Operation(
      long op, OpKind kind, String type, String id, long subkey, String data) {}

  private static final ChunkHeader HEADER =
      new ChunkHeader(key(7, "ann"), 300, 302, 2, 0xCAFEF00D, 57, 1L << 35, 0, true);

  private static final List<Operation> PUT_AND_REMOVE =
      List.of(
          new Operation(300, OpKind.PUT, "todos", "a", 0x0102030405060708L, "{\"n\":1}"),
          new Operation(302, OpKind.REMOVE, "todos", "b", -1, ""));

  private static final String PLAIN_CHUNK =
      """
      01 00000023 00000013
      ac02 00 0102030405060708 05 01 07 d8f07002
      02 01 ffffffffffffffff 05 01 00 1db4f428
      746f646f73 61 7b226e223a317d 746f646f73 62
      84bdf84e
      """;

  private static final String COMPRESSED_CHUNK =
      """
      02 00000012 000007d2
      01 00 0000000000000000 01 01 d00f 7d6a2e78
      28b52ffd 60 d206 100000 7461 833e00 78
      f161dbf4
      """;

  private static final String COMMIT =
      """
      02 09 ae02 ab02 8001 04
      01 08 0000000700616e6e ac02 02 02 cafef00d 39 808080808001 01
      01 06 000001000078
      """;

  private static final String COMMIT_OF_FORMAT_1 =
      """
      01 09 ae02 ab02 8001 04
      01 08 0000000700616e6e ac02 02 02 cafef00d 39 808080808001
      01 06 000001000078
      """;

  @Test
  void aSmallChunk() {
    Chunk chunk = build(PUT_AND_REMOVE);

    assertThat(chunk.body()).isEqualTo(hex(PLAIN_CHUNK));
    assertThat(chunk.header())
        .isEqualTo(
            new ChunkHeader(
                HEADER.bucket(), 300, 302, 2, 0xd8f07002 + 0x1db4f428, 57, 99, 0, true));
    assertThat(read(new Chunk(HEADER, hex(PLAIN_CHUNK)))).isEqualTo(PUT_AND_REMOVE);
  }

  /** Only reading is pinned, since another zstd may compress differently. */
  @Test
  void aCompressedChunk() {
    var operations = List.of(new Operation(1, OpKind.PUT, "t", "a", 0, "x".repeat(2000)));

    assertThat(read(new Chunk(HEADER, hex(COMPRESSED_CHUNK)))).isEqualTo(operations);
    assertThat(build(operations).body()).hasSizeLessThan(100);
  }

  @Test
  void aCommit() {
    var commit =
        new Commit(9, 302, new Checkpoint(299, 128, 4), List.of(HEADER), List.of(key(256, "x")));

    assertThat(CommitCodec.encode(commit)).isEqualTo(hex(COMMIT));
    assertThat(CommitCodec.decode(hex(COMMIT))).isEqualTo(commit);
    assertThat(CommitCodec.decode(hex(COMMIT_OF_FORMAT_1))).isEqualTo(commit);
  }

  @Test
  void keysAreHashedBeyond96Bytes() {
    assertThat(key(258, "a".repeat(96))).hasToString("0000010200" + "61".repeat(96));
    assertThat(key(258, "a".repeat(97)))
        .hasToString("00000102012a2c60fe96afac9151d4bd932fdb45be2c7e175e02b0598426cac15c38511cb4");
  }

  @Test
  void anyFlippedBitOrLostEndIsNoticed() {
    byte[] body = hex(PLAIN_CHUNK);
    for (int bit = 0; bit < 8 * body.length; bit++) {
      byte[] flipped = body.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      byte[] cut = Arrays.copyOf(body, bit / 8);
      for (byte[] damaged : List.of(flipped, cut)) {
        assertThatThrownBy(() -> new ChunkReader(new Chunk(HEADER, damaged)))
            .isInstanceOf(DamagedChunkException.class);
      }
    }
  }

  @Test
  void laterFormatsAreRefused() {
    byte[] chunk = hex(PLAIN_CHUNK);
    chunk[0] = 9;
    ByteBuffer.wrap(chunk).putInt(chunk.length - ChunkFormat.SEAL_BYTES, ChunkFormat.seal(chunk));

    assertThatThrownBy(() -> new ChunkReader(new Chunk(HEADER, chunk)))
        .hasMessageContaining("newer Sluice");
    assertThatThrownBy(() -> CommitCodec.decode(new byte[] {9}))
        .hasMessageContaining("newer Sluice");
  }

  /** The sizes lie on both sides of the compression threshold and of the encoder's buffers. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 10, 300, 20_000})
  void randomOperationsComeBackAndSumToTheHeader(int count) {
    var random = new Random(count);
    List<Operation> operations = new ArrayList<>();
    long op = 0;
    for (int n = 0; n < count; n++) {
      op += 1 + random.nextLong(1L << random.nextInt(45));
      boolean put = random.nextInt(4) > 0;
      byte[] data = new byte[put ? random.nextInt(200) : 0];
      random.nextBytes(data);
      operations.add(
          new Operation(
              op,
              put ? OpKind.PUT : OpKind.REMOVE,
              "tâble",
              "😀".repeat(random.nextInt(3)),
              random.nextLong(),
              HexFormat.of().formatHex(data)));
    }

    Chunk chunk = build(operations);

    assertThat(read(chunk)).isEqualTo(operations);
    int sum = 0;
    for (var reader = new ChunkReader(chunk); reader.next(); ) {
      sum += reader.checksum();
    }
    assertThat(chunk.header().checksum()).isEqualTo(sum);
  }

  private static Chunk build(List<Operation> operations) {
    var builder = new ChunkBuilder(HEADER.bucket());
    for (Operation each : operations) {
      if (each.kind() == OpKind.PUT) {
        builder.put(
            each.op(), utf8(each.type()), utf8(each.id()), each.subkey(), utf8(each.data()));
      } else {
        builder.remove(each.op(), utf8(each.type()), utf8(each.id()), each.subkey());
      }
    }
    return builder.build(99);
  }

  private static List<Operation> read(Chunk chunk) {
    List<Operation> operations = new ArrayList<>();
    for (var in = new ChunkReader(chunk); in.next(); ) {
      operations.add(
          new Operation(
              in.op(),
              in.kind(),
              new String(in.buffer(), in.typeOffset(), in.typeLength(), UTF_8),
              new String(in.buffer(), in.idOffset(), in.idLength(), UTF_8),
              in.subkey(),
              new String(in.buffer(), in.dataOffset(), in.dataLength(), UTF_8)));
    }
    return operations;
  }

  private static byte[] hex(String spaced) {
    return HexFormat.of().parseHex(spaced.replaceAll("\\s", ""));
  }
}
