package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.Batch;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkBuilder;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.Commit;
import dev.sluice.store.LastTransaction;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.LogWriter;
import dev.sluice.store.OpKind;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreKey;
import dev.sluice.store.TestBatch;
import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random logs and compactions, against devices that stop and resume at any position. */
class CompactionPropertyTest {
  private static final StoreKey BUCKET = TestBatch.key(1, "bucket");

  @AutoClose private final TestDatabase database = TestPostgres.shared().newDatabase();
  @AutoClose private final PostgresStore store = PostgresStore.open(database::dataSource, 2, true);
  @AutoClose private final LogWriter writer = store.tryLead(Duration.ofHours(1)).orElseThrow();

  /** What the bucket holds, kept without any log. */
  private final Map<String, String> truth = new HashMap<>();

  private int checksum;
  private long op;
  private long sequence;

  /** Applies operations as the protocol says. */
  private final class Device {
    final Map<String, String> rows = new HashMap<>();
    long position;
    int sum;

    void download(int maxOperations) {
      var log = new ChunkRun(store, store.headers(List.of(BUCKET), op));
      int left = maxOperations;
      for (int chunk = 0; chunk < log.headers().size(); chunk++) {
        ChunkReader operation = log.read(chunk);
        while (operation.next()) {
          if (operation.op() > position && left-- > 0) {
            apply(operation);
          }
        }
      }
    }

    private void apply(ChunkReader operation) {
      String key =
          key(
              new String(operation.type(), UTF_8),
              new String(operation.id(), UTF_8),
              operation.subkey());
      switch (operation.kind()) {
        case PUT -> rows.put(key, new String(operation.data(), UTF_8));
        case REMOVE -> rows.remove(key);
        case MOVE -> {}
        case CLEAR -> {
          rows.clear();
          sum = 0;
        }
      }
      sum += operation.checksum();
      position = operation.op();
    }
  }

  private static String key(String type, String id, long subkey) {
    return type + "/" + id + "/" + subkey;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deviceAtAnyPositionEndsWithTheSameRowsAndChecksum(int seed) {
    var random = new Random(seed);
    int ids = 1 + random.nextInt(30);
    var compactor =
        new Compactor(
            store,
            writer.cleaner(),
            1 + random.nextInt(60),
            (_, _) -> {},
            e -> {
              throw e;
            });
    List<Device> devices = Stream.generate(Device::new).limit(12).toList();
    for (int round = 0; round < 12; round++) {
      long horizon = op;
      for (int commits = random.nextInt(50); commits >= 0; commits--) {
        append(random, ids);
        horizon = random.nextInt(8) == 0 ? op : horizon;
      }
      devices.get(random.nextInt(devices.size())).download(random.nextInt(200));
      writer.cleaner().raiseHorizon(horizon);
      compactor.compact(
          List.of(BUCKET), horizon, List.of(Compactor.Due.values()).get(random.nextInt(3)));
      devices.get(random.nextInt(devices.size())).download(random.nextInt(200));
      assertCatchesUp(random.nextBoolean() ? new Device() : devices.get(random.nextInt(3)));
    }
    new ManualCompaction(store).compactAll();
    devices.forEach(this::assertCatchesUp);

    List<ChunkHeader> headers = store.headers(List.of(BUCKET), op);
    assertThat(headers.stream().mapToInt(ChunkHeader::checksum).sum()).isEqualTo(checksum);
    assertThat(kinds(headers)).filteredOn(OpKind.PUT::equals).hasSize(truth.size());
    assertThat(headers).noneMatch(ChunkHeader::supersedes);
  }

  @Test
  void longStartWithoutRowsBecomesOneClear() {
    var random = new Random(1);
    for (int i = 0; i < 1_100; i++) {
      var chunk = new ChunkBuilder(BUCKET);
      chunk.put(++op, utf8("t"), utf8("1"), 1, utf8("v" + random.nextInt()));
      chunk.markSuperseding();
      commit(chunk);
    }
    new ManualCompaction(store).compact(List.of(BUCKET));

    List<ChunkHeader> headers = store.headers(List.of(BUCKET), op);
    assertThat(kinds(headers)).containsExactly(OpKind.CLEAR, OpKind.PUT);
    assertThat(headers).singleElement().extracting(ChunkHeader::checksum).isEqualTo(checksum);
  }

  @Test
  void shortLogsShareOneReadAndOneWrite() {
    List<StoreKey> buckets = bucketsWithAReplacedRow(20);
    var hooks = new Hooks();
    new Compactor(
            hooks.wrap(LogStore.class, store),
            hooks.wrap(LogCleaner.class, writer.cleaner()),
            60,
            (_, _) -> {},
            e -> {
              throw e;
            })
        .compact(buckets, op, Compactor.Due.IF_GROWN);

    assertEachIsOneClearAndOneRow(buckets);
    assertThat(Stream.of("chunks", "replaceInBuckets", "replaceChunks").map(hooks::calls))
        .containsExactly(1, 1, 0);
  }

  @Test
  void shortLogThatAnotherProcessCompactsMeanwhileHoldsUpNoOther() {
    List<StoreKey> buckets = bucketsWithAReplacedRow(3);
    var hooks = new Hooks();
    hooks.before(
        "replaceInBuckets", () -> new ManualCompaction(store).compact(buckets.subList(1, 2)));
    new Compactor(
            store,
            hooks.wrap(LogCleaner.class, writer.cleaner()),
            60,
            (_, _) -> {},
            e -> {
              throw e;
            })
        .compact(buckets, op, Compactor.Due.IF_GROWN);

    assertEachIsOneClearAndOneRow(buckets);
  }

  private List<StoreKey> bucketsWithAReplacedRow(int count) {
    List<StoreKey> buckets =
        IntStream.range(0, count).mapToObj(i -> TestBatch.key(1, "bucket" + i)).toList();
    for (String data : List.of("old", "new")) {
      for (StoreKey bucket : buckets) {
        var chunk = new ChunkBuilder(bucket);
        chunk.put(++op, utf8("t"), utf8("1"), 1, utf8(data));
        chunk.markSuperseding();
        commit(chunk);
      }
    }
    return buckets;
  }

  private void assertEachIsOneClearAndOneRow(List<StoreKey> buckets) {
    assertThat(buckets)
        .allSatisfy(bucket ->
            assertThat(kinds(store.headers(List.of(bucket), op)))
                .containsExactly(OpKind.CLEAR, OpKind.PUT));
    assertThat(store.headers(buckets, op).stream().mapToInt(ChunkHeader::checksum).sum())
        .isEqualTo(checksum);
  }

  private List<OpKind> kinds(List<ChunkHeader> headers) {
    List<OpKind> kinds = new ArrayList<>();
    var log = new ChunkRun(store, headers);
    for (int chunk = 0; chunk < headers.size(); chunk++) {
      for (ChunkReader operation = log.read(chunk); operation.next(); ) {
        kinds.add(operation.kind());
      }
    }
    return kinds;
  }

  private void assertCatchesUp(Device device) {
    device.download(Integer.MAX_VALUE);
    assertThat(device.sum).isEqualTo(checksum);
    assertThat(device.rows.equals(truth)).as("holds the bucket's rows").isTrue();
  }

  private void append(Random random, int ids) {
    var chunk = new ChunkBuilder(BUCKET);
    for (int left = random.nextInt(6); left >= 0; left--) {
      op += 1 + random.nextInt(3);
      String type = random.nextInt(5) == 0 ? "a" : "b";
      String id = "" + random.nextInt(ids);
      long subkey = (long) id.hashCode() - random.nextInt(2);
      if (random.nextInt(3) == 0) {
        chunk.remove(op, utf8(type), utf8(id), subkey);
        truth.remove(key(type, id, subkey));
      } else {
        String data = op + "x".repeat(random.nextInt(8) == 0 ? 60_000 : 10);
        chunk.put(op, utf8(type), utf8(id), subkey, utf8(data));
        if (truth.put(key(type, id, subkey), data) != null) {
          chunk.markSuperseding();
        }
      }
    }
    commit(chunk);
  }

  private void commit(ChunkBuilder builder) {
    Chunk chunk = builder.build(1);
    checksum += chunk.header().checksum();
    var checkpoint = new Checkpoint(op, 1, 1);
    sequence++;
    writer.commit(
        new Batch(
            new Progress(sequence, op, checkpoint, 1, 0, 0, 0, LastTransaction.NONE),
            new Commit(sequence, op, checkpoint, List.of(), List.of()),
            List.of(chunk),
            List.of(),
            List.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            Map.of()));
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }
}
