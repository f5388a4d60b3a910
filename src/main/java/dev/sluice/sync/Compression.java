package dev.sluice.sync;

import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jetty.http.QuotedQualityCSV;
import org.jspecify.annotations.Nullable;

/**
 * Compresses one response. Each write can be decoded at once and refers to no earlier one, so a
 * stream holds no compressor, which takes hundreds of kilobytes, between its writes.
 */
interface Compression {
  /** The best that the client accepts, or null if there is none. */
  static @Nullable Compression forAcceptEncoding(@Nullable String header) {
    if (header == null) {
      return null;
    }
    var offers = new QuotedQualityCSV();
    try {
      offers.addValue(header);
    } catch (IllegalArgumentException _) {
      return null;
    }
    Set<String> accepted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    accepted.addAll(offers.getValues());
    if (accepted.contains(ZstdCompression.NAME)) {
      return new ZstdCompression();
    }
    return accepted.contains(GzipCompression.NAME) ? new GzipCompression() : null;
  }

  /** As in {@code Content-Encoding}. */
  String name();

  byte[] compress(byte[] bytes, int length);

  /** What ends the response. */
  byte[] trailer();
}
