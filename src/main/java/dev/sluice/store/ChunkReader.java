package dev.sluice.store;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.nio.BufferUnderflowException;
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

  private final ChunkHeader header;
  private final ByteBuffer directory;
  private final byte[] text;
  private final int textEnd;

  private int index = -1;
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
    header = chunk.header();
    byte[] body = chunk.body();
    var in = ByteBuffer.wrap(body);
    int sealAt = body.length - ChunkFormat.SEAL_BYTES;
    if (sealAt < ChunkFormat.PREFIX_BYTES || in.getInt(sealAt) != ChunkFormat.seal(body)) {
      throw damaged();
    }
    byte format = in.get();
    if (format != ChunkFormat.PLAIN && format != ChunkFormat.ZSTD) {
      throw new DamagedChunkException(
          header, "they have format " + format + ", which needs a newer Sluice.");
    }
    int textAt = ChunkFormat.PREFIX_BYTES + in.getInt();
    int textBytes = in.getInt();
    if (textAt < ChunkFormat.PREFIX_BYTES || textAt > sealAt) {
      throw damaged();
    }
    directory = in.limit(textAt);
    if (format == ChunkFormat.PLAIN) {
      text = body;
      dataEnd = textAt;
      textEnd = sealAt;
    } else {
      text = decompress(body, textAt, sealAt - textAt, textBytes);
      textEnd = text.length;
    }
  }

  private byte[] decompress(byte[] body, int offset, int length, int textBytes) {
    // Two sizes must agree before that much is allocated.
    if (length == 0
        || textBytes <= 0
        || Zstd.getFrameContentSize(body, offset, length) != textBytes) {
      throw damaged();
    }
    try {
      return DECOMPRESSORS.use(zstd -> zstd.decompress(body, offset, length, textBytes));
    } catch (ZstdException _) {
      throw damaged();
    }
  }

  public boolean next() {
    if (!directory.hasRemaining()) {
      return false;
    }
    try {
      index++;
      op += Varint.get(directory);
      kind = KINDS[directory.get()];
      subkey = directory.getLong();
      typeOffset = dataEnd;
      idOffset = endOfPart(typeOffset);
      dataOffset = endOfPart(idOffset);
      dataEnd = endOfPart(dataOffset);
      checksum = directory.getInt();
      return true;
    } catch (BufferUnderflowException | IndexOutOfBoundsException _) {
      throw damaged();
    }
  }

  private int endOfPart(int start) {
    long length = Varint.get(directory);
    if (length < 0 || length > textEnd - start) {
      throw damaged();
    }
    return start + (int) length;
  }

  private DamagedChunkException damaged() {
    return new DamagedChunkException(header, "they are damaged. " + DamagedChunkException.REMEDY);
  }

  /** The operation's place in its chunk, from 0. */
  int index() {
    return index;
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
