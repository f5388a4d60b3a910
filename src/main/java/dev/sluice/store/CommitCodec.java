package dev.sluice.store;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The stored form of a {@link Commit}, for any store. */
public final class CommitCodec {
  private static final byte FORMAT = 2;

  /** Its chunk headers do not say whether they supersede, so any may. */
  private static final byte FIRST_FORMAT = 1;

  /** No part of a commit has more numbers than this. */
  private static final int MAX_NUMBER_BYTES = 8 * Varint.MAX_BYTES;

  private CommitCodec() {}

  public static byte[] encode(Commit commit) {
    var out = ByteBuffer.allocate(maxBytes(commit)).put(FORMAT);
    Varint.put(out, commit.sequence());
    Varint.put(out, commit.lastOp());
    Varint.put(out, commit.checkpoint().op());
    Varint.put(out, commit.checkpoint().position());
    Varint.put(out, commit.checkpoint().layout());
    Varint.put(out, commit.chunks().size());
    for (ChunkHeader header : commit.chunks()) {
      putHeader(out, header);
    }
    Varint.put(out, commit.lookups().size());
    for (StoreKey key : commit.lookups()) {
      putKey(out, key);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  public static Commit decode(byte[] bytes) {
    var in = ByteBuffer.wrap(bytes);
    try {
      Commit commit = getCommit(in);
      if (in.hasRemaining()) {
        throw damaged();
      }
      return commit;
    } catch (BufferUnderflowException | ArithmeticException _) {
      throw damaged();
    }
  }

  private static IllegalStateException damaged() {
    return new IllegalStateException("A stored commit is damaged. " + DamagedChunkException.REMEDY);
  }

  private static Commit getCommit(ByteBuffer in) {
    byte format = in.get();
    if (format != FORMAT && format != FIRST_FORMAT) {
      throw new IllegalStateException(
          "A stored commit has format " + format + ", which needs a newer Sluice.");
    }
    long sequence = Varint.get(in);
    long lastOp = Varint.get(in);
    var checkpoint = new Checkpoint(Varint.get(in), Varint.get(in), Varint.getInt(in));
    List<ChunkHeader> chunks = new ArrayList<>();
    for (int left = Varint.getInt(in); left > 0; left--) {
      chunks.add(getHeader(in, format));
    }
    List<StoreKey> lookups = new ArrayList<>();
    for (int left = Varint.getInt(in); left > 0; left--) {
      lookups.add(getKey(in));
    }
    return new Commit(sequence, lastOp, checkpoint, chunks, lookups);
  }

  private static int maxBytes(Commit commit) {
    int bytes = MAX_NUMBER_BYTES;
    for (ChunkHeader header : commit.chunks()) {
      bytes += MAX_NUMBER_BYTES + header.bucket().bytes().length;
    }
    for (StoreKey key : commit.lookups()) {
      bytes += Varint.MAX_BYTES + key.bytes().length;
    }
    return bytes;
  }

  private static void putHeader(ByteBuffer out, ChunkHeader header) {
    putKey(out, header.bucket());
    Varint.put(out, header.firstOp());
    Varint.put(out, header.lastOp() - header.firstOp());
    Varint.put(out, header.count());
    out.putInt(header.checksum());
    Varint.put(out, header.bytes());
    Varint.put(out, header.position());
    out.put((byte) (header.supersedes() ? 1 : 0));
  }

  private static ChunkHeader getHeader(ByteBuffer in, byte format) {
    StoreKey bucket = getKey(in);
    long firstOp = Varint.get(in);
    long lastOp = firstOp + Varint.get(in);
    return new ChunkHeader(
        bucket,
        firstOp,
        lastOp,
        Varint.getInt(in),
        in.getInt(),
        Varint.getInt(in),
        Varint.get(in),
        0,
        format == FIRST_FORMAT || in.get() != 0);
  }

  private static void putKey(ByteBuffer out, StoreKey key) {
    Varint.put(out, key.bytes().length);
    out.put(key.bytes());
  }

  private static StoreKey getKey(ByteBuffer in) {
    int length = Varint.getInt(in);
    if (length <= Integer.BYTES || length > in.remaining()) {
      throw damaged();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return new StoreKey(bytes);
  }
}
