package dev.sluice.store;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Steps through a chunk's operations. The accessors describe the operation that {@link #next} last
 * moved to. Not thread-safe, but any number of readers may share a chunk.
 */
public final class ChunkReader {
  private static final OpKind[] KINDS = OpKind.values();
  private static final Recycler<ZstdDecompressCtx> DECOMPRESSORS =
      new Recycler<>(ZstdDecompressCtx::new, ZstdDecompressCtx::close);

  private final ByteBuffer directory;
  private final byte[] text;

  private long op;
  private OpKind kind = OpKind.PUT;
  private long subkey;
  private int checksum;
  private int typeOffset;
  private int idOffset;
  private int dataOffset;
  private int dataEnd;

  /**
   * Opens a chunk, decompressing it if need be.
   *
   * @throws DamagedChunkException if the body is not as it was written
   */
  public ChunkReader(Chunk chunk) {
    byte[] body = chunk.body();
    var in = ByteBuffer.wrap(body);
    int sealAt = body.length - ChunkFormat.SEAL_BYTES;
    if (sealAt < ChunkFormat.PREFIX_BYTES || in.getInt(sealAt) != ChunkFormat.seal(body)) {
      throw new DamagedChunkException(
          chunk.header(),
          "they are damaged. Restore the storage database, or empty it to replicate afresh.");
    }
    byte format = in.get();
    if (format != ChunkFormat.PLAIN && format != ChunkFormat.ZSTD) {
      throw new DamagedChunkException(
          chunk.header(), "they have format " + format + ", which needs a newer Sluice.");
    }
    int textAt = ChunkFormat.PREFIX_BYTES + in.getInt();
    int textBytes = in.getInt();
    directory = in.limit(textAt);
    if (format == ChunkFormat.PLAIN) {
      text = body;
      dataEnd = textAt;
    } else {
      text = DECOMPRESSORS.use(zstd -> zstd.decompress(body, textAt, sealAt - textAt, textBytes));
    }
  }

  public boolean next() {
    if (!directory.hasRemaining()) {
      return false;
    }
    op += Varint.get(directory);
    kind = KINDS[directory.get()];
    subkey = directory.getLong();
    typeOffset = dataEnd;
    idOffset = typeOffset + Varint.getInt(directory);
    dataOffset = idOffset + Varint.getInt(directory);
    dataEnd = dataOffset + Varint.getInt(directory);
    checksum = directory.getInt();
    return true;
  }

  public long op() {
    return op;
  }

  public OpKind kind() {
    return kind;
  }

  public int checksum() {
    return checksum;
  }

  public long subkey() {
    return subkey;
  }

  /** A copy of the type. */
  public byte[] type() {
    return Arrays.copyOfRange(text, typeOffset, idOffset);
  }

  /** A copy of the id. */
  public byte[] id() {
    return Arrays.copyOfRange(text, idOffset, dataOffset);
  }

  /** A copy of the data. */
  public byte[] data() {
    return Arrays.copyOfRange(text, dataOffset, dataEnd);
  }

  /** What the offsets point into. The same for every operation, and not to be changed. */
  public byte[] buffer() {
    return text;
  }

  public int typeOffset() {
    return typeOffset;
  }

  public int typeLength() {
    return idOffset - typeOffset;
  }

  public int idOffset() {
    return idOffset;
  }

  public int idLength() {
    return dataOffset - idOffset;
  }

  public int dataOffset() {
    return dataOffset;
  }

  public int dataLength() {
    return dataEnd - dataOffset;
  }
}
