package dev.sluice.admin;

import dev.sluice.replication.ReadProgress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How far the read of a table has come. */
@ApiJson
record TableProgress(
    String schema,
    String name,
    long rows,
    double percent,
    long rowsPerSecond,
    @Nullable Double secondsLeft) {
  static TableProgress of(ReadProgress read) {
    Duration left = read.timeLeft();
    return new TableProgress(
        read.table().schema(),
        read.table().name(),
        read.rows(),
        Math.floor(read.fraction() * 1000) / 10,
        read.rowsPerSecond(),
        left == null ? null : left.toMillis() / 1000.0);
  }
}
