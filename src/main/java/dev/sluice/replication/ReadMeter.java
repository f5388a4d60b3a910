package dev.sluice.replication;

import dev.sluice.plan.TableName;
import dev.sluice.source.ChunkEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures one read of a table, and logs how it is going. Safe for use by several threads. */
final class ReadMeter {
  private static final Logger LOG = LoggerFactory.getLogger(ReadMeter.class);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

  private final TableName table;
  private final long startedAt = System.nanoTime();
  private final List<Share> shares = new ArrayList<>();
  private long loggedAt = startedAt;
  private long rows;

  /** A resumed read does not start at 0, so the pace is taken from its first chunk's end on. */
  final class Share {
    private double fraction;
    private double firstFraction;
    private long firstChunkAt;
    private double nanosLeft = Double.POSITIVE_INFINITY;

    /** Adds rows that have been read, with the end of their chunk if it has been reached. */
    void count(long moreRows, @Nullable ChunkEnd end) {
      synchronized (ReadMeter.this) {
        long now = System.nanoTime();
        rows += moreRows;
        if (end != null) {
          reach(end.fraction(), now);
        }
        if (now - loggedAt >= LOG_INTERVAL.toNanos()) {
          loggedAt = now;
          LOG.info("Reading table {}", progress().summary());
        }
      }
    }

    private void reach(double reached, long now) {
      fraction = reached;
      if (reached == 1) {
        nanosLeft = 0;
      } else if (firstChunkAt == 0) {
        firstFraction = reached;
        firstChunkAt = now;
      } else if (reached > firstFraction) {
        nanosLeft = (now - firstChunkAt) * (1 - reached) / (reached - firstFraction);
      }
    }
  }

  ReadMeter(TableName table) {
    this.table = table;
  }

  synchronized Share newShare() {
    shares.add(new Share());
    return shares.getLast();
  }

  synchronized ReadProgress progress() {
    double nanosLeft =
        shares.stream()
            .mapToDouble(share -> share.nanosLeft)
            .max()
            .orElse(Double.POSITIVE_INFINITY);
    return new ReadProgress(
        table,
        rows,
        shares.stream().mapToDouble(share -> share.fraction).average().orElse(0),
        (long) (rows * 1e9 / Math.max(1, System.nanoTime() - startedAt)),
        Double.isFinite(nanosLeft) ? Duration.ofNanos((long) nanosLeft) : null);
  }
}
