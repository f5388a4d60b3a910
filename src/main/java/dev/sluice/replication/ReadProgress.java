package dev.sluice.replication;

import dev.sluice.plan.TableName;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How far the read of one table has come in this process.
 *
 * @param rows how many the source has returned
 * @param fraction how much of the table is done, from 0 to 1
 * @param timeLeft null until it can be estimated
 */
public record ReadProgress(
    TableName table, long rows, double fraction, long rowsPerSecond, @Nullable Duration timeLeft) {
  /** One line for people. */
  public String summary() {
    return String.format(
        Locale.ROOT,
        "%s: %d%%, %,d rows, %,d rows/s%s",
        table,
        (int) (fraction * 100),
        rows,
        rowsPerSecond,
        timeLeft == null ? "" : ", about " + (timeLeft.toSeconds() + 1) + " s left");
  }
}
