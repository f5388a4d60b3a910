package dev.sluice.sync;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.sluice.store.Recycler;
import java.util.Arrays;

/** A frame for each write. */
final class ZstdCompression implements Compression {
  static final String NAME = "zstd";

  private static final Recycler<ZstdCompressCtx> COMPRESSORS =
      new Recycler<>(() -> new ZstdCompressCtx().setLevel(1), ZstdCompressCtx::close);

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public byte[] compress(byte[] bytes, int length) {
    var frame = new byte[(int) Zstd.compressBound(length)];
    int size =
        COMPRESSORS.use(zstd -> zstd.compressByteArray(frame, 0, frame.length, bytes, 0, length));
    return Arrays.copyOf(frame, size);
  }

  @Override
  public byte[] trailer() {
    return new byte[0];
  }
}
