package dev.sluice.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Fuzz;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredFuzzTest {
  private static final StoreKey BUCKET = StoreKey.of(7, new byte[] {'a'});

  private static Chunk chunk(int dataBytes) {
    var builder = new ChunkBuilder(BUCKET);
    builder.clear(1, 5);
    builder.put(300, new byte[] {'t'}, new byte[] {'a'}, 1, new byte[dataBytes]);
    builder.remove(302, new byte[] {'t'}, new byte[] {'b'}, 2);
    return builder.build(99);
  }

  /** Each body is sealed afresh, or the checksum would stop them all. */
  @Test
  void chunks() {
    ChunkHeader header = chunk(1).header();
    Fuzz.bytes(
        List.of(chunk(10).body(), chunk(2000).body()),
        5000,
        DamagedChunkException.class,
        body -> {
          if (body.length >= ChunkFormat.SEAL_BYTES) {
            ByteBuffer.wrap(body)
                .putInt(body.length - ChunkFormat.SEAL_BYTES, ChunkFormat.seal(body));
          }
          for (var reader = new ChunkReader(new Chunk(header, body)); reader.next(); ) {
            assertThat(
                    new int[] {
                      0,
                      reader.typeOffset(),
                      reader.idOffset(),
                      reader.dataOffset(),
                      reader.dataOffset() + reader.dataLength(),
                      reader.buffer().length
                    })
                .isSorted();
          }
        });
  }

  @Test
  void commits() {
    var commit =
        new Commit(
            9,
            302,
            new Checkpoint(299, 128, 4),
            List.of(chunk(10).header(), chunk(2000).header()),
            List.of(BUCKET));
    Fuzz.bytes(
        List.of(CommitCodec.encode(commit)),
        5000,
        IllegalStateException.class,
        bytes -> {
          Commit read = CommitCodec.decode(bytes);
          read.chunks()
              .forEach(
                  header -> assertThat(header.bucket().bytes()).hasSizeGreaterThan(Integer.BYTES));
          assertThat(CommitCodec.decode(CommitCodec.encode(read))).isEqualTo(read);
        });
  }
}
