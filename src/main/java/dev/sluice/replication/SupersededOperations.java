package dev.sluice.replication;

import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the operations of a log that a later one with the same key makes needless. */
final class SupersededOperations {
  private SupersededOperations() {}

  /**
   * For each chunk, the indexes of such operations. It reads the log backwards, once for each share
   * of the keys that fits in memory.
   */
  static List<BitSet> in(ChunkRun log, int maxKeys) {
    List<BitSet> superseded = log.headers().stream().map(_ -> new BitSet()).toList();
    long shares = Math.ceilDiv(log.headers().stream().mapToLong(ChunkHeader::count).sum(), maxKeys);
    // Most operations of a log that needs compacting repeat a key, so few shares usually do.
    long tried = 1;
    while (!mark(log, tried, tried >= shares ? Integer.MAX_VALUE : maxKeys, superseded)) {
      tried *= 2;
    }
    return superseded;
  }

  /** False if a share has too many keys. What it has marked by then is right all the same. */
  private static boolean mark(ChunkRun log, long shares, int maxKeys, List<BitSet> superseded) {
    for (int share = 0; share < shares; share++) {
      Set<OperationKey> later = new HashSet<>();
      for (int chunk = superseded.size() - 1; chunk >= 0; chunk--) {
        List<@Nullable OperationKey> keys = keys(log.read(chunk), share, shares);
        for (int i = keys.size() - 1; i >= 0; i--) {
          OperationKey key = keys.get(i);
          if (key != null && !later.add(key)) {
            superseded.get(chunk).set(i);
          }
        }
        if (later.size() > maxKeys) {
          return false;
        }
      }
    }
    return true;
  }

  private static List<@Nullable OperationKey> keys(ChunkReader chunk, int share, long shares) {
    List<@Nullable OperationKey> keys = new ArrayList<>();
    while (chunk.next()) {
      keys.add(Math.floorMod(chunk.subkey(), shares) == share ? OperationKey.of(chunk) : null);
    }
    return keys;
  }
}
