package dev.sluice.store;

import static dev.sluice.store.TestBatch.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Both ways of finding stale PUTs, against a map of each row's last one. */
class SupersededOperationsTest {
  private record Row(String type, String id, long subkey) {}

  private final Map<ChunkHeader, Chunk> chunks = new LinkedHashMap<>();
  private final Map<Row, Long> livePuts = new HashMap<>();
  private final Set<Long> stalePuts = new HashSet<>();
  private final List<ChunkHeader> fetched = new ArrayList<>();
  private long op;

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void exactlyTheStalePutsAreFound(int seed) {
    var random = new Random(seed);
    int ids = 1 + random.nextInt(200);
    for (int left = random.nextInt(60); left >= 0; left--) {
      var chunk = new ChunkBuilder(TestBatch.key(1, "b"));
      for (int count = random.nextInt(12); count >= 0; count--) {
        // Rows that differ only in where their type ends, in trailing zeros, or in their subkey.
        String name =
            "t"
                + "x".repeat(random.nextInt(2) * 7)
                + random.nextInt(ids)
                + "\0".repeat(random.nextInt(2));
        int typeEnd = 1 + random.nextInt(2);
        write(
            chunk,
            new Row(name.substring(0, typeEnd), name.substring(typeEnd), random.nextInt(2)),
            random.nextInt(4) == 0);
      }
      add(chunk);
    }
    ChunkRun run = run();

    for (int maxRows : new int[] {3, 40, 10_000}) {
      assertThat(putsIn(SupersededOperations.in(run, maxRows), run)).isEqualTo(stalePuts);
    }
  }

  @Test
  void aTableReadsOnlyTheChunksThatSupersede() {
    for (int id : new int[] {1, 2, 3, 2, 4}) {
      var chunk = new ChunkBuilder(TestBatch.key(1, "b"));
      write(chunk, new Row("t", "" + id, id), false);
      add(chunk);
    }

    SupersededOperations found = SupersededOperations.in(run(), 10);

    assertThat(fetched).map(ChunkHeader::firstOp).containsExactly(4L);
    assertThat(putsIn(found, run())).containsExactly(2L);
  }

  private void write(ChunkBuilder chunk, Row row, boolean removes) {
    op++;
    Long replaced = removes ? livePuts.remove(row) : livePuts.put(row, op);
    if (replaced != null) {
      stalePuts.add(replaced);
      chunk.markSuperseding();
    }
    if (removes) {
      chunk.remove(op, utf8(row.type), utf8(row.id), row.subkey);
    } else {
      chunk.put(op, utf8(row.type), utf8(row.id), row.subkey, utf8("{}"));
    }
  }

  private void add(ChunkBuilder builder) {
    Chunk chunk = builder.build(1);
    chunks.put(chunk.header(), chunk);
  }

  private ChunkRun run() {
    return new ChunkRun(
        wanted -> {
          fetched.addAll(wanted);
          return chunks;
        },
        List.copyOf(chunks.keySet()));
  }

  private static Set<Long> putsIn(SupersededOperations superseded, ChunkRun run) {
    Set<Long> puts = new HashSet<>();
    for (int chunk = 0; chunk < run.headers().size(); chunk++) {
      for (ChunkReader operation = run.read(chunk); operation.next(); ) {
        if (operation.kind() == OpKind.PUT && superseded.includes(operation)) {
          puts.add(operation.op());
        }
      }
    }
    return puts;
  }
}
