package dev.sluice.sync;

import dev.sluice.store.Recycler;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * One gzip member for the whole response, because some browsers read only the first. Its blocks
 * come from any free deflater, which {@code GZIPOutputStream} does not allow.
 */
final class GzipCompression implements Compression {
  static final String NAME = "gzip";

  private static final byte[] HEADER = {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, -1};
  private static final byte[] EMPTY_LAST_BLOCK = {3, 0};
  private static final int STEP_BYTES = 64 << 10;
  private static final Recycler<Deflater> DEFLATERS =
      new Recycler<>(() -> new Deflater(Deflater.BEST_SPEED, true), Deflater::end);

  private final CRC32 crc = new CRC32();
  private long total;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public byte[] compress(byte[] bytes, int length) {
    var out = new ByteArrayOutputStream(length / 3);
    if (total == 0) {
      out.writeBytes(HEADER);
    }
    crc.update(bytes, 0, length);
    total += length;
    var step = new byte[Math.min(STEP_BYTES, length + 64)];
    return DEFLATERS.use(deflater -> {
      deflater.setInput(bytes, 0, length);
      int size;
      do {
        size = deflater.deflate(step, 0, step.length, Deflater.SYNC_FLUSH);
        out.write(step, 0, size);
      } while (size == step.length);
      deflater.reset();
      return out.toByteArray();
    });
  }

  @Override
  public byte[] trailer() {
    return ByteBuffer.allocate(EMPTY_LAST_BLOCK.length + 2 * Integer.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(EMPTY_LAST_BLOCK)
        .putInt((int) crc.getValue())
        .putInt((int) total)
        .array();
  }
}
