package dev.sluice.sync;

import static dev.sluice.store.TestBatch.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.Batch;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkBuilder;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Commit;
import dev.sluice.store.LastTransaction;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreKey;
import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.sync.BucketLog.Span;
import dev.sluice.sync.WatchIndex.Changes;
import dev.sluice.sync.WatchIndex.Watch;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The feed against commits made by hand, whose checkpoints lag as far as the test likes. */
class FeedTest {
  private static final byte[] TEXT = {'x'};

  private final TestDatabase database = TestPostgres.shared().newDatabase();
  private final PostgresStore store = PostgresStore.open(database::dataSource, 2, true);
  private final LogWriter writer = store.tryLead(Duration.ofMinutes(5)).orElseThrow();
  private final WatchIndex index = new WatchIndex();
  private final BucketLogs logs = new BucketLogs(store);
  private final Feed feed = new Feed(store, index, logs, new ChunkCache(store));
  private long sequence;
  private long lastOp;

  @AfterEach
  void close() {
    feed.close();
    store.close();
    database.close();
  }

  @Test
  void wakesOnlyThoseConcernedAndOnlyOnceACheckpointCoversTheWrite() {
    feed.start();
    store.subscribe(feed);
    commit(List.of(), 0);
    List<Watch> watches = IntStream.range(0, 1000).mapToObj(n -> watch(Set.of(bucket(n)))).toList();

    commit(List.of(bucket(7)), 0);
    assertThat(watches).noneMatch(Watch::hasChanges);
    commit(List.of(bucket(8)), 1);
    assertThat(watches).filteredOn(Watch::hasChanges).containsExactly(watches.get(7));
    watches.get(7).take();
    commit(List.of(), 2);
    assertThat(watches).filteredOn(Watch::hasChanges).containsExactly(watches.get(8));

    watches.forEach(Watch::close);
    assertThat(index.isWatched(bucket(8))).isFalse();
  }

  @Test
  void aBucketWithMoreChunksThanAreKeptIsStillReadWhole() {
    commit(Collections.nCopies(9000, bucket(1)), 9000);
    feed.start();
    List<ChunkHeader> all = store.headers(List.of(bucket(1)), 9000);

    for (long after : new long[] {0, 8990, 10}) {
      assertThat(logs.spans(Map.of(bucket(1), after), 9000))
          .containsEntry(bucket(1), BucketLogTest.span(all, after, 9000));
    }
  }

  @Test
  void endsOnceTheStoreHasGoneBack() {
    commit(List.of(bucket(1)), 1);
    commit(List.of(bucket(1)), 2);
    feed.start();
    store.subscribe(feed);
    Watch watch = watch(Set.of(bucket(1)));
    database.execute("UPDATE sluice.progress SET sequence = 1, last_op = 1, checkpoint_op = 1");

    feed.catchUp();

    assertThat(watch.hasEnded()).isTrue();
  }

  @Test
  void reportsEveryChangeDespiteALateStartAndMissedAndPrunedCommits() {
    var random = new Random(11);
    List<StoreKey> buckets = IntStream.range(0, 6).mapToObj(FeedTest::bucket).toList();
    commit(buckets, 0);
    feed.start();
    Watch watch = watch(Set.copyOf(buckets));
    Map<StoreKey, Span> seen = new HashMap<>();
    buckets.forEach(bucket -> seen.put(bucket, logs.spans(Map.of(bucket, 0L), 0).get(bucket)));
    List<Long> boundaries = new ArrayList<>(List.of(0L, lastOp));

    for (int step = 0; step < 400; step++) {
      List<StoreKey> written = random.ints(random.nextInt(3), 0, 6).mapToObj(buckets::get).toList();
      boundaries.add(lastOp + written.size());
      boundaries.subList(0, random.nextInt(boundaries.size())).clear();
      Batch batch = commit(written, boundaries.getFirst());
      switch (random.nextInt(8)) {
        case 0 -> writer.cleaner().pruneCommits(sequence - 1, 1000);
        case 1, 2 -> {}
        case 3, 4 -> feed.catchUp();
        default -> feed.committed(batch.commit(), batch.chunks());
      }

      Changes changes = watch.take();
      long op = changes.checkpoint().op();
      for (StoreKey bucket : buckets) {
        if (changes.everything() || changes.keys().contains(bucket)) {
          seen.putAll(logs.spans(Map.of(bucket, 0L), op));
        }
        assertThat(seen.get(bucket))
            .as("step %d", step)
            .isEqualTo(BucketLogTest.span(store.headers(List.of(bucket), op), 0, op));
      }
    }
    feed.catchUp();
    assertThat(index.checkpoint()).isEqualTo(store.progress().checkpoint());
  }

  private static StoreKey bucket(int number) {
    return key(1, "b" + number);
  }

  private Watch watch(Set<StoreKey> keys) {
    Watch watch = index.open();
    watch.follow(keys, watch.take().checkpoint());
    return watch;
  }

  /** Stores a chunk of one operation for each of these. */
  private Batch commit(List<StoreKey> buckets, long checkpointOp) {
    List<Chunk> chunks = new ArrayList<>();
    for (StoreKey bucket : buckets) {
      var chunk = new ChunkBuilder(bucket);
      chunk.put(++lastOp, TEXT, TEXT, lastOp, TEXT);
      chunks.add(chunk.build(0));
    }
    var checkpoint = new Checkpoint(checkpointOp, 0, 1);
    var progress = new Progress(++sequence, lastOp, checkpoint, 0, 0, 0, 0, LastTransaction.NONE);
    List<ChunkHeader> headers = chunks.stream().map(Chunk::header).toList();
    var commit = new Commit(sequence, lastOp, checkpoint, headers, List.of());
    var batch =
        new Batch(
            progress, commit, chunks, List.of(), List.of(), List.of(), Map.of(), List.of(),
            List.of(), Map.of());
    writer.commit(batch);
    return batch;
  }
}
