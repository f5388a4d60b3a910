package dev.sluice.sync;

import dev.sluice.store.ChunkHeader;
import dev.sluice.sync.BucketLog.Span;
import dev.sluice.sync.Entitlements.Grant;
import java.util.List;

/** What one client has been told of a bucket, and how much of it has been sent. */
final class ClientBucket {
  private Grant grant;
  private long count = -1;
  private int checksum;
  private long position;
  private List<ChunkHeader> missing = List.of();
  private int sentChunks;

  ClientBucket(Grant grant, long position) {
    this.grant = grant;
    this.position = position;
  }

  Grant grant() {
    return grant;
  }

  long count() {
    return count;
  }

  int checksum() {
    return checksum;
  }

  /** The client has every operation up to this one. */
  long position() {
    return position;
  }

  /** The chunks of the round that it still lacks, wholly or in part. */
  List<ChunkHeader> missing() {
    return missing.subList(sentChunks, missing.size());
  }

  /** Moves on to a new checkpoint. Returns whether the client has to be told. */
  boolean update(Grant newGrant, Span span) {
    boolean changed =
        count != span.count() || checksum != span.checksum() || !grant.equals(newGrant);
    grant = newGrant;
    count = span.count();
    checksum = span.checksum();
    missing = span.missing();
    sentChunks = 0;
    return changed;
  }

  void sentUpTo(long op) {
    position = op;
    if (!hasMore()) {
      missing = List.of();
      sentChunks = 0;
    } else if (op >= missing.get(sentChunks).lastOp()) {
      sentChunks++;
    }
  }

  boolean hasMore() {
    return !missing.isEmpty() && position < missing.getLast().lastOp();
  }
}
