package dev.sluice.source;

import java.util.List;

/**
 * Which transactions a read saw. Transaction ids are 32 bits wide and wrap around, so the answer
 * holds only for transactions near the read.
 *
 * @param next the first id that had not finished, nor had any later one
 * @param running the earlier ids that had not finished
 */
public record Visibility(long next, List<Long> running) {
  public boolean sees(long transactionId) {
    return (int) (transactionId - next) < 0 && !running.contains(transactionId);
  }
}
