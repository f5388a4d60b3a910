package dev.sluice.sync;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Gathers a request as it arrives, so a size that is only announced takes no memory. */
final class IncomingBytes implements AutoCloseable {
  private static final int UNCOUNTED_BYTES = 32 << 10;

  /** The buffer, its spare room, and the tree that is parsed from it. */
  private static final int HEAP_PER_BYTE = 6;

  private final int maxBytes;
  private final MemoryBudget.Share share;
  private byte[] bytes = {};
  private int size;

  IncomingBytes(int maxBytes, MemoryBudget budget) {
    this.maxBytes = maxBytes;
    this.share = budget.share();
  }

  /**
   * Consumes the piece.
   *
   * @throws ApiException if the request is too large, or others have taken the memory for it
   */
  void add(ByteBuffer piece) {
    int length = piece.remaining();
    long total = (long) size + length;
    requireWithinLimit(total);
    if (total > UNCOUNTED_BYTES && !share.tryGrowTo(total * HEAP_PER_BYTE)) {
      throw new ApiException(429, "PSYNC_S2304", "Too many large requests at once.", null);
    }
    if (total > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.clamp(2L * size, (int) total, maxBytes));
    }
    piece.get(bytes, size, length);
    size += length;
  }

  void requireWithinLimit(long total) {
    if (total > maxBytes) {
      throw new ApiException(
          413,
          "PSYNC_S2001",
          "The request is larger than the limit of " + maxBytes + " bytes.",
          "The limit for a stream's request rises with api.parameters.max_buckets_per_connection.");
    }
  }

  ByteBuffer content() {
    return ByteBuffer.wrap(bytes, 0, size);
  }

  @Override
  public void close() {
    share.close();
  }
}
