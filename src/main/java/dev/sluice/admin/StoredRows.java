package dev.sluice.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.LogStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/** Plays buckets' logs as a client would, as far as that can be done within a request. */
final class StoredRows {
  private static final long MAX_BYTES = 256 << 20;
  private static final long MAX_OPERATIONS = 500_000;
  private static final int MAX_BUCKETS = 5_000;
  private static final int CHUNKS_AT_ONCE = 32;

  /** A client row, as one source row gave it. */
  record Version(String table, String id, long subkey) {}

  private final LogStore log;
  private long bytesLeft = MAX_BYTES;
  private int bucketsLeft = MAX_BUCKETS;
  private long operationsLeft = MAX_OPERATIONS;

  StoredRows(LogStore log) {
    this.log = log;
  }

  /**
   * The rows that these chunks of one bucket leave a client with. Empty if they are too large, or
   * have just been compacted.
   *
   * @param kept what to keep of the operation that put a row, or null to keep nothing
   */
  <T> Optional<Map<Version, T>> play(
      List<ChunkHeader> headers, Function<ChunkReader, @Nullable T> kept) {
    long bytes = headers.stream().mapToLong(ChunkHeader::bytes).sum();
    long operations = headers.stream().mapToLong(ChunkHeader::count).sum();
    if (bytes > bytesLeft
        || operations > operationsLeft
        || (operations > 0 && bucketsLeft-- <= 0)) {
      return Optional.empty();
    }
    bytesLeft -= bytes;
    operationsLeft -= operations;
    Map<Version, T> rows = new HashMap<>();
    for (List<ChunkHeader> some :
        headers.stream().gather(Gatherers.windowFixed(CHUNKS_AT_ONCE)).toList()) {
      List<Chunk> chunks = log.chunks(some);
      if (chunks.size() < some.size()) {
        return Optional.empty();
      }
      chunks.stream()
          .sorted(Comparator.comparingLong(chunk -> chunk.header().firstOp()))
          .forEach(chunk -> apply(new ChunkReader(chunk), rows, kept));
    }
    return Optional.of(rows);
  }

  private static <T> void apply(
      ChunkReader operation, Map<Version, T> rows, Function<ChunkReader, @Nullable T> kept) {
    while (operation.next()) {
      switch (operation.kind()) {
        case PUT -> rows.compute(version(operation), (_, _) -> kept.apply(operation));
        case REMOVE -> rows.remove(version(operation));
        case CLEAR -> rows.clear();
        case MOVE -> {}
      }
    }
  }

  private static Version version(ChunkReader operation) {
    return new Version(
        new String(operation.type(), UTF_8), new String(operation.id(), UTF_8), operation.subkey());
  }
}
