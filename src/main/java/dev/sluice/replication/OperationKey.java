package dev.sluice.replication;

import dev.sluice.store.ChunkReader;
import dev.sluice.store.OpKind;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What a client files an operation under. A later one with the same key supersedes it. */
record OperationKey(long subkey, ByteBuffer type, ByteBuffer id) {
  /** Roughly what one costs in a set. */
  private static final int MEMORY_BYTES = 300;

  /** How many may be held at a time. */
  static final int MAX_HELD =
      (int) Math.min(200_000, Runtime.getRuntime().maxMemory() / 16 / MEMORY_BYTES);

  /** The key of the reader's operation, or null for a MOVE or a CLEAR. */
  static @Nullable OperationKey of(ChunkReader operation) {
    return operation.kind() == OpKind.PUT || operation.kind() == OpKind.REMOVE
        ? new OperationKey(
            operation.subkey(), ByteBuffer.wrap(operation.type()), ByteBuffer.wrap(operation.id()))
        : null;
  }
}
